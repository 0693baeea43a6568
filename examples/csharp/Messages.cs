// The parts of api/nexus/v1 that this game uses. A reply leaves out what is zero or empty, hence the defaults.
// A save replaces a whole item, so a game must declare every field that its items can have.

record Empty;

record Account(long Id);

record Registered(long Host, string Lease);

record Notice(long Id, string Kind, long Key, long Epoch, string Reason = "");

record Pulsed
{
    public Notice[] Notices { get; init; } = [];
}

record Item(long Id, string Definition, long Count, long Parent = 0, string Slot = "", int Durability = 0, byte[]? Properties = null);

record Data
{
    public Dictionary<string, long> Currencies { get; init; } = [];
    public Item[] Items { get; init; } = [];
}

record Snapshot
{
    public Data Data { get; init; } = new();
}

record SaveRequest(long Key, long Host, long Epoch, long Version, long Base, Data Data);

record Effect(long Key) : Data
{
    public long[] RemovedItems { get; init; } = [];
}

record Answer(long Key, long Epoch)
{
    public Snapshot Snapshot { get; init; } = new();
    public Effect[] Effects { get; init; } = [];
}
