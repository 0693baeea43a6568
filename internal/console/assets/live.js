// Keeps the overview current: fetches the page each second, and swaps the parts that have changed.
const live = document.getElementById("live");
const lost = document.getElementById("lost");

// A part is left alone while the operator is on one of its links, or has selected its text.
function inUse(part) {
  const selection = getSelection();
  return part.contains(document.activeElement) || (!selection.isCollapsed && selection.containsNode(part, true));
}

async function refresh() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(10_000) });
  if (response.redirected) return location.reload(); // the session has ended
  if (!response.ok) throw new Error(response.statusText);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(part.id);
    if (!part.isEqualNode(next) && (part.id === "health" || !inUse(part))) part.replaceWith(next);
  }
}

for (;;) {
  await new Promise((wake) => setTimeout(wake, 1000));
  if (live.checked && !document.hidden) lost.hidden = await refresh().then(() => true, () => false);
}
