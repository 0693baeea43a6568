using System.Net;
using System.Net.Http.Json;
using System.Text.Json;
using System.Text.Json.Serialization;

/// <summary>A final answer: nothing changed.</summary>
class Refusal(string code, string message) : Exception(message)
{
    public string Code => code;
}

/// <summary>Plain calls, as JSON. Over HTTP/1.1 they never share a connection, so a pulse cannot wait behind a save.</summary>
class Nexus(string url, string key)
{
    // 64-bit integers travel as strings.
    static readonly JsonSerializerOptions Json = new(JsonSerializerDefaults.Web)
    {
        NumberHandling = JsonNumberHandling.AllowReadingFromString | JsonNumberHandling.WriteAsString,
    };

    readonly HttpClient http = new()
    {
        BaseAddress = new Uri(url),
        Timeout = TimeSpan.FromSeconds(5),
        DefaultRequestHeaders = { Authorization = new("Bearer", key) },
    };

    public static Guid NewOperation() => Guid.CreateVersion7();

    /// <summary>Sends one request, unchanged, until it succeeds or is refused. After any other failure it may have committed.</summary>
    public async Task<Reply> Send<Reply>(string method, object request)
    {
        var body = JsonSerializer.SerializeToUtf8Bytes(request, Json);
        for (var pause = 50; ; pause = Math.Min(2 * pause, 2000))
        {
            try
            {
                return await Post<Reply>(method, body);
            }
            catch (Exception failure) when (failure is HttpRequestException or TaskCanceledException)
            {
                Console.Error.WriteLine($"sending again: {failure.Message}");
                await Task.Delay(pause / 2 + Random.Shared.Next(pause));
            }
        }
    }

    async Task<Reply> Post<Reply>(string method, byte[] body)
    {
        using var content = new ByteArrayContent(body) { Headers = { ContentType = new("application/json") } };
        using var response = await http.PostAsync($"/nexus.v1.{method}", content);
        if (response.IsSuccessStatusCode)
            return (await response.Content.ReadFromJsonAsync<Reply>(Json))!;

        var error = $"{method}: {(int)response.StatusCode} {await response.Content.ReadAsStringAsync()}";
        if (response.Headers.TryGetValues("Nexus-Refusal", out var code))
            throw new Refusal(code.First(), error);
        if (response.StatusCode is HttpStatusCode.Unauthorized or HttpStatusCode.Forbidden or HttpStatusCode.NotFound or HttpStatusCode.NotImplemented)
            throw new InvalidOperationException(error);
        throw new HttpRequestException(error);
    }
}
