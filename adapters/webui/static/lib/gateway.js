// The page's one connection. Beside the gateway's events it raises "connected", "disconnected" and "signed-out".

const silenceMs = 60_000;
const longestPauseMs = 10_000;

// CallError is a refusal by the gateway or, with the code "LOST", a call that got no response.
export class CallError extends Error {
  constructor({ code, message, details }) {
    super(message);
    this.code = details?.code ?? code;
  }
}

const lost = () => new CallError({ code: "LOST", message: "The gateway cannot be reached." });

// hello is the gateway's greeting while we are connected, and else null.
export let hello = null;

const events = new EventTarget();
const awaited = new Map();
let socket, timer;
let offered = {}; // a code or a token, until it has been traded for a device token
let serial = 0;
let failures = 0;

const raise = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));

export function on(name, handle, signal) {
  events.addEventListener(name, (event) => handle(event.detail), { signal });
}

// whenConnected loads something now, and again after each reconnect or erasure.
export function whenConnected(load, signal) {
  on("connected", load, signal);
  on("log.erased", load, signal);
  if (hello) load();
}

export const call = (method, params) => (hello ? request(method, params) : Promise.reject(lost()));

// insist is call for a request that is safe to repeat. It outlasts any number of reconnects.
export async function insist(method, params) {
  for (;;) {
    if (!hello) await new Promise((resolve) => events.addEventListener("connected", resolve, { once: true }));
    try {
      return await call(method, params);
    } catch (error) {
      if (error.code !== "LOST") throw error;
    }
  }
}

// signIn connects with a code, a token, or what an earlier sign-in has stored.
export function signIn({ code, token }) {
  offered = { code: code || undefined, token };
  if (code || token || localStorage.deviceToken) connect();
  else raise("signed-out");
}

// signOut forgets the device token even if the gateway cannot be told to revoke it.
export async function signOut() {
  delete localStorage.deviceToken;
  await call("auth.signOut").catch(() => {});
  location.replace(location.pathname);
}

function request(method, params = {}) {
  const id = String(++serial);
  socket.send(JSON.stringify({ type: "req", id, method, params }));
  const answer = new Promise((resolve, reject) => awaited.set(id, { resolve, reject }));
  showWaiting();
  return answer.finally(showWaiting);
}

// The style sheet holds the bar back for a moment, so that a quick answer shows none.
const showWaiting = () => document.getElementById("waiting").toggleAttribute("hidden", awaited.size === 0);

function connect() {
  hangUp();
  socket = new WebSocket(location.origin.replace("http", "ws") + location.pathname);
  socket.onclose = reconnect;
  socket.onmessage = ({ data }) => {
    after(silenceMs, reconnect);
    receive(JSON.parse(data));
  };
  after(silenceMs, reconnect);
}

function receive(frame) {
  if (frame.type === "res") {
    const caller = awaited.get(frame.id);
    awaited.delete(frame.id);
    if (frame.ok) caller?.resolve(frame.payload);
    else caller?.reject(new CallError(frame.error));
  } else if (frame.event === "connect.challenge") {
    greet().catch(refused);
  } else {
    raise(frame.event, frame.payload);
  }
}

async function greet() {
  const greeting = await request("connect", {
    minProtocol: 4,
    maxProtocol: 4,
    client: { id: "webchat-ui", version: "1", platform: "web", mode: "ui" },
    auth: offered.token ? offered : { ...offered, deviceToken: localStorage.deviceToken },
  });
  // The gateway's own token is never stored.
  if (offered.token) return signIn(await request("auth.code"));
  if (greeting.auth.deviceToken) localStorage.deviceToken = greeting.auth.deviceToken;
  [hello, offered, failures] = [greeting, {}, 0];
  raise("connected");
}

function refused(error) {
  const { code, token } = offered;
  const mayPass = error.code === "AUTH_RATE_LIMITED" && !code && !token;
  if (error.code === "LOST" || mayPass) return;
  hangUp();
  if (error.code !== "AUTH_UNAUTHORIZED") return raise("signed-out", error.message);
  delete localStorage.deviceToken;
  raise("signed-out", token ? "That is not the gateway’s token." : code ? "That link has been used, or has expired." : "Your sign-in has expired.");
}

function reconnect() {
  hangUp();
  after(Math.min(250 * 2 ** failures++, longestPauseMs), connect);
  raise("disconnected");
}

function hangUp() {
  clearTimeout(timer);
  if (socket) {
    socket.onclose = socket.onmessage = null;
    socket.close();
  }
  hello = socket = null;
  for (const caller of awaited.values()) caller.reject(lost());
  awaited.clear();
}

function after(ms, act) {
  clearTimeout(timer);
  timer = setTimeout(act, ms);
}
