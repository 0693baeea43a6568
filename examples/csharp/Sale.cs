/// <summary>The sale of an item, whole or not at all. The game loop starts it, plays on, and settles it once it is answered.</summary>
class Sale
{
    readonly Character seller, buyer;
    readonly Item item;
    readonly long setAside;
    readonly SaveRequest[] saves;
    readonly Task<Answer> answer;

    public Sale(Nexus nexus, Character seller, Item item, Character buyer, long price)
    {
        (this.seller, this.item, this.buyer) = (seller, item, buyer);
        saves = [seller.Snapshot(), buyer.Snapshot()];

        // Until the answer comes, the game must not spend what the trade takes.
        setAside = Math.Min(price, buyer.Gold);
        buyer.Gold -= setAside;
        seller.Items.Remove(item.Id);

        object[] moves =
        [
            new { item = new { item = item.Id, from = seller.Key, to = new { key = buyer.Key } } },
            new { pay = new { from = buyer.Key, to = seller.Key, currency = "gold", amount = price } },
        ];
        answer = nexus.Send<Answer>("StateService/Transfer", new { operation = Nexus.NewOperation(), saves, moves });
    }

    public bool Answered => answer.IsCompleted;

    /// <summary>Call it once, on the game loop. A refusal is thrown, and leaves both characters as they were.</summary>
    public void Settle()
    {
        buyer.Gold += setAside;
        seller.Items[item.Id] = item;
        var effects = answer.GetAwaiter().GetResult().Effects;
        seller.Settle(saves[0], effects);
        buyer.Settle(saves[1], effects);
    }
}
