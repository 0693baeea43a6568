package admin

import (
	"cmp"
	"context"
	"strings"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/settings"
	"github.com/nexus/nexus/models/ops/action"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/ops"
	"github.com/nexus/nexus/repo/page"
)

// GetSetting reads a live setting.
func (c *Commands) GetSetting(ctx context.Context, r *adminapi.GetSettingRequest) (*adminapi.Setting, error) {
	return read(ctx, c, action.GetSetting, r.Name, func(db *repo.DB) (*adminapi.Setting, error) {
		setting, err := settings.Named(r.Name)
		if err != nil {
			return nil, err
		}
		values, err := settings.Read(ctx, db)
		return settingMessage(setting, values.Of(setting)), err
	})
}

// SetSetting changes a live setting, on every node at once.
func (c *Commands) SetSetting(ctx context.Context, r *adminapi.SetSettingRequest) (*adminapi.Setting, error) {
	return change(ctx, c, action.SetSetting, r.Name, func(a *attempt) (*adminapi.Setting, error) {
		setting, err := settings.Named(r.Name)
		if err != nil {
			return nil, err
		}
		if err := setting.Check(r.Value); err != nil {
			return nil, err
		}
		return settingMessage(setting, r.Value), a.commit(ctx, func(tx repo.Tx) error {
			before, err := ops.SetSetting(tx, setting.Name, r.Value)
			a.Details["from"], a.Details["to"] = *cmp.Or(before, &setting.Default), r.Value
			return err
		})
	})
}

// ListSettings lists the live settings by name.
func (c *Commands) ListSettings(ctx context.Context, r *adminapi.PageRequest) (*adminapi.SettingPage, error) {
	return read(ctx, c, action.ListSettings, "", func(db *repo.DB) (*adminapi.SettingPage, error) {
		request := page.From(r)
		if err := request.Check(); err != nil {
			return nil, err
		}
		values, err := settings.Read(ctx, db)
		var rows []*adminapi.Setting
		for _, setting := range settings.All() {
			if setting.Name > request.Cursor && strings.HasPrefix(setting.Name, strings.ToLower(request.Prefix)) {
				rows = append(rows, settingMessage(setting, values.Of(setting)))
			}
		}
		found := page.Cut(request, rows, (*adminapi.Setting).GetName)
		return &adminapi.SettingPage{Settings: found.Rows, Next: found.Next}, err
	})
}

func settingMessage(s settings.Setting, value string) *adminapi.Setting {
	return &adminapi.Setting{Name: s.Name, Value: value, DefaultValue: s.Default, Description: s.Description}
}
