package realm

// A Message waits for one host's pulse. It is for one of a character, a guild and a topic.
type Message struct {
	ID          int64
	HostID      int64
	CharacterID int64
	GuildID     int64
	SenderID    int64 // a character, or 0
	Topic       string
	Data        []byte
}

func (Message) TableName() string { return "realm.messages" }

// A Subscription has a host get a topic's messages.
type Subscription struct {
	HostID int64  `gorm:"primaryKey;autoIncrement:false"`
	Topic  string `gorm:"primaryKey"`
}

func (Subscription) TableName() string { return "realm.subscriptions" }
