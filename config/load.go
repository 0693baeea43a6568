package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cast"
	"github.com/spf13/viper"
)

const defaultFile = "nexus.yaml"

var (
	// The YAML parser quotes stray text and anchors, which may be parts of a password.
	quotedInput = regexp.MustCompile("(?s) `.*`|anchor '.*'|invalid map key: .*")
	// A missing space after a colon makes the value a part of its key.
	afterKey = regexp.MustCompile(`(?s)[:=].*`)
)

// Load reads the YAML in file, or in ./nexus.yaml if file is "" and that exists. The
// environment overrides it: hosts.lease is NEXUS_HOSTS_LEASE. The error names every
// unknown key and invalid value. A connection string is not required.
func Load(file string) (Config, error) {
	optional := file == ""
	file = cmp.Or(file, defaultFile)
	source := viper.New()
	source.SetConfigFile(file)
	source.SetConfigType("yaml")
	err := source.ReadInConfig()
	if invalid, ok := errors.AsType[viper.ConfigParseError](err); ok {
		return Config{}, fmt.Errorf("%s must be YAML, with \"key: value\" lines and plain spaces (no tabs or no-break spaces): %s",
			file, quotedInput.ReplaceAllString(invalid.Unwrap().Error(), ""))
	}
	if err != nil && (!optional || !errors.Is(err, fs.ErrNotExist)) {
		return Config{}, fmt.Errorf("read the configuration: %w", err)
	}

	c := Default()
	settings := c.settings()
	problems := slices.Concat(unknownKeys(source, settings), unknownVariables(settings))
	for _, setting := range settings {
		if err := apply(source, setting); err != nil {
			problems = append(problems, err)
		}
	}
	if err := cmp.Or(errors.Join(problems...), c.checkCombinations()); err != nil {
		return Config{}, err
	}
	return c, nil
}

func apply(source *viper.Viper, k setting) error {
	origin := source.ConfigFileUsed()
	if os.Getenv(variable(k.key)) != "" {
		origin = variable(k.key)
	}
	source.MustBindEnv(k.key, variable(k.key))
	if !source.IsSet(k.key) {
		return nil
	}
	text, err := cast.ToStringE(source.Get(k.key))
	if err != nil {
		return fmt.Errorf("%s: %s must be a single value", origin, k.key)
	}
	if err := k.set(text); err != nil {
		return fmt.Errorf("%s: %s %w", origin, k.key, err)
	}
	return nil
}

func unknownKeys(source *viper.Viper, settings []setting) (problems []error) {
	file := source.ConfigFileUsed()
	for _, key := range slices.Sorted(slices.Values(source.AllKeys())) {
		isSetting := slices.ContainsFunc(settings, func(k setting) bool { return k.key == key })
		isSection := slices.ContainsFunc(settings, func(k setting) bool { return strings.HasPrefix(k.key, key+".") })
		switch {
		case isSection && source.IsSet(key):
			problems = append(problems, fmt.Errorf("%s: %s must hold indented lines of the form \"key: value\"", file, key))
		case !isSection && !isSetting:
			problems = append(problems, fmt.Errorf("%s: unknown key %s", file, afterKey.ReplaceAllString(key, "")))
		}
	}
	return problems
}

// unknownVariables looks only within the sections, since other NEXUS_ variables belong
// to commands and clients.
func unknownVariables(settings []setting) (problems []error) {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		isSetting := slices.ContainsFunc(settings, func(k setting) bool { return variable(k.key) == name })
		inSection := slices.ContainsFunc(settings, func(k setting) bool {
			section, _, nested := strings.Cut(k.key, ".")
			return nested && strings.HasPrefix(strings.ToUpper(name)+"_", variable(section)+"_")
		})
		if inSection && !isSetting {
			problems = append(problems, fmt.Errorf("unknown environment variable %s", name))
		}
	}
	return problems
}

func variable(key string) string {
	return "NEXUS_" + strings.ToUpper(strings.ReplaceAll(key, ".", "_"))
}
