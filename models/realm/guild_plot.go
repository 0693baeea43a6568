package realm

// A Guild has a bank, which is the items and balances of its key.
type Guild struct {
	ID   int64 `gorm:"primaryKey;autoIncrement:false"`
	Name string
}

func (Guild) TableName() string { return "realm.guilds" }

// A GuildMember puts a character in at most one guild.
type GuildMember struct {
	CharacterID int64 `gorm:"primaryKey;autoIncrement:false"`
	GuildID     int64
	Rank        string
}

func (GuildMember) TableName() string { return "realm.guild_members" }

// A Plot has decor, which is the items of its key.
type Plot struct {
	ID      int64 `gorm:"primaryKey;autoIncrement:false"`
	Address string
	OwnerID int64 // a character or a guild
}

func (Plot) TableName() string { return "realm.plots" }
