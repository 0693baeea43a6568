using System.Collections.Concurrent;
using System.Globalization;

/// <summary>One run of this game server.</summary>
class Host
{
    readonly Nexus nexus;
    readonly ConcurrentQueue<Notice> notices = new();
    readonly PeriodicTimer timer;
    readonly Task pulsing;

    public long Id { get; }

    public static async Task<Host> Register(Nexus nexus, string name) =>
        new(nexus, await nexus.Send<Registered>("HostService/RegisterHost", new { name }));

    Host(Nexus nexus, Registered registered)
    {
        this.nexus = nexus;
        Id = registered.Host;
        var lease = double.Parse(registered.Lease.TrimEnd('s'), CultureInfo.InvariantCulture);
        timer = new PeriodicTimer(TimeSpan.FromSeconds(lease / 3));
        pulsing = Pulse();
    }

    async Task Pulse()
    {
        long[] seen = [];
        do
        {
            var pulsed = await nexus.Send<Pulsed>("HostService/Pulse", new { host = Id, seen });
            Array.ForEach(pulsed.Notices, notices.Enqueue);
            seen = [.. pulsed.Notices.Select(notice => notice.Id)];
        } while (await timer.WaitForNextTickAsync());
    }

    /// <summary>Hands the game loop its news. It throws if a pulse was refused, which means that every claim is gone.</summary>
    public IEnumerable<Notice> Poll()
    {
        if (pulsing.IsFaulted)
            throw pulsing.Exception;
        while (notices.TryDequeue(out var notice))
            yield return notice;
    }

    public async Task End()
    {
        timer.Dispose();
        await pulsing;
        await nexus.Send<Empty>("HostService/EndHost", new { host = Id });
    }
}
