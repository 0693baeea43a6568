// Two players sell a sword back and forth until you press Enter. See README.md.

const long Fortune = (1L << 53) + 1; // the first amount that a double cannot hold
const long Price = 100;

var nexus = new Nexus(
    Environment.GetEnvironmentVariable("NEXUS_URL") ?? "http://127.0.0.1:7450",
    Environment.GetEnvironmentVariable("NEXUS_API_KEY") ?? throw new InvalidOperationException("set NEXUS_API_KEY to the key that `nexus dev` prints"));
var host = await Host.Register(nexus, "csharp-example");
Console.WriteLine($"host {host.Id}");
var alice = await NewPlayer("Alice", Fortune, "sword");
var bob = await NewPlayer("Bob", Price, "shield");
Character[] players = [alice, bob];
var sword = alice.Items.Keys.Single();
var enter = Task.Run(Console.ReadLine);

// The refused trade saves nothing, so the coin looted before it goes with the next one.
long looted = 1;
alice.Gold++;
try
{
    await Play(new Sale(nexus, alice, alice.Items[sword], bob, Price + 1));
    throw new InvalidOperationException("Bob paid more than he had");
}
catch (Refusal refusal) when (refusal.Code == "NOT_ENOUGH")
{
    Console.WriteLine("refused: Bob cannot pay that much");
}

for (var round = 1; !enter.IsCompleted && !Kicked(); round++)
{
    var (seller, buyer) = alice.Items.ContainsKey(sword) ? (alice, bob) : (bob, alice);
    var sale = new Sale(nexus, seller, seller.Items[sword], buyer, Price);
    buyer.Gold++; // The game goes on while the trade is under way.
    looted++;
    await Play(sale);
    if (round % 3 == 0)
        await Task.WhenAll(players.Select(player => player.Save()));
    Console.WriteLine($"trade {round}: Alice has {alice.Gold} gold, Bob has {bob.Gold}");
}
await Task.WhenAll(players.Select(player => player.LogOut()));
await host.End();

foreach (var player in players)
{
    var stored = (await nexus.Send<Answer>("StateService/Load", new { key = player.Key })).Snapshot.Data;
    if (stored.Currencies.GetValueOrDefault("gold") != player.Gold || !stored.Items.Select(item => item.Id).ToHashSet().SetEquals(player.Items.Keys))
        throw new InvalidOperationException($"{player.Key} is not stored as it was played");
}
if (alice.Gold + bob.Gold != Fortune + Price + looted || alice.Items.Count + bob.Items.Count != 2)
    throw new InvalidOperationException("gold or items were made or lost");
Console.WriteLine($"the totals are right for {alice.Key} and {bob.Key}");

async Task<Character> NewPlayer(string firstName, long gold, string definition)
{
    var name = firstName + Random.Shared.Next();
    var account = await nexus.Send<Account>("AccountService/CreateAccount", new { operation = Nexus.NewOperation(), username = name });
    var data = new Data { Currencies = { ["gold"] = gold }, Items = [new Item(Id: 0, definition, Count: 1)] };
    var created = await nexus.Send<Answer>("StateService/CreateCharacter", new { operation = Nexus.NewOperation(), account = account.Id, name, data });
    return await Character.Claim(nexus, host, created.Key);
}

// Play stands for the game's ticks.
async Task Play(Sale sale)
{
    do await Task.Delay(200);
    while (!sale.Answered);
    sale.Settle();
}

bool Kicked()
{
    var ours = host.Poll().Where(notice => players.Any(player => player.Key == notice.Key && player.Epoch == notice.Epoch)).ToList();
    if (ours.Find(notice => notice.Kind == "LOST") is { } lost)
        throw new InvalidOperationException($"lost the claim on {lost.Key}: {lost.Reason}");
    return ours.Exists(notice => notice.Kind == "KICKED");
}
