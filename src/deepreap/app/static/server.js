// Paths are relative, so each request carries the key that the page's address holds.

const GONE = "The server does not answer. If `deepreap grade` has stopped, start it again and open its new address.";

export async function ask(path, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const reply = await fetch(path, options).catch(() => {
    throw new Error(GONE);
  });
  if (reply.ok) return reply.json();
  const isSentence = reply.headers.get("Content-Type") === "application/json";
  throw new Error(isSentence ? (await reply.json()).error : await reply.text());
}
