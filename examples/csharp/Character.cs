/// <summary>A claimed character. The game may change it at any time, but has one save, trade or logout under way at most.</summary>
class Character(Nexus nexus, Host host, Answer claimed)
{
    long version, baseVersion;

    public long Key => claimed.Key;
    public long Epoch => claimed.Epoch;
    public long Gold { get; set; } = claimed.Snapshot.Data.Currencies.GetValueOrDefault("gold");
    public Dictionary<long, Item> Items { get; } = claimed.Snapshot.Data.Items.ToDictionary(item => item.Id);

    public static async Task<Character> Claim(Nexus nexus, Host host, long key) =>
        new(nexus, host, await nexus.Send<Answer>("StateService/Claim", new { operation = Nexus.NewOperation(), host = host.Id, key }));

    /// <summary>
    /// Copies everything, which covers what changed since base. A larger game sends only that.
    /// One that destroys items also lists them in `removed`, until a save that did so succeeds.
    /// </summary>
    public SaveRequest Snapshot() =>
        new(Key, host.Id, Epoch, ++version, baseVersion, new Data { Currencies = { ["gold"] = Gold }, Items = [.. Items.Values] });

    public async Task Save()
    {
        var save = Snapshot();
        await nexus.Send<Answer>("StateService/Save", save);
        baseVersion = save.Version;
    }

    public Task LogOut() => nexus.Send<Answer>("StateService/Release", new { operation = Nexus.NewOperation(), save = Snapshot() });

    /// <summary>Applies a transfer that carried `sent`. Adding the difference keeps what was looted meanwhile.</summary>
    public void Settle(SaveRequest sent, Effect[] effects)
    {
        foreach (var effect in effects.Where(effect => effect.Key == Key))
        {
            if (effect.Currencies.TryGetValue("gold", out var stored))
                Gold += stored - sent.Data.Currencies["gold"];
            foreach (var id in effect.RemovedItems)
                Items.Remove(id);
            foreach (var item in effect.Items)
                Items[item.Id] = item;
        }
        baseVersion = sent.Version;
    }
}
