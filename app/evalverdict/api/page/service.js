// Calls to the public routes, and the curl command that does the same.

const key = document.getElementById("key");
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const formQuoted = (text) => `"${text.replace(/["\\]/g, "\\$&")}"`;

export class Problem extends Error {
  constructor({ detail, option = null, choices = [] }) {
    super(detail);
    Object.assign(this, { option, choices });
  }
}

export function jsonCall(route, data, accept = "application/json") {
  const body = JSON.stringify(data);
  return { route, body, headers: { Accept: accept, "Content-Type": "application/json" }, flags: [`-d ${quoted(body)}`] };
}

export function formCall(route, files, options) {
  const body = new FormData();
  const flags = [];
  for (const { file, path } of files) {
    body.append("files", file, path);
    flags.push(`-F ${quoted(`files=@${formQuoted(path)};filename=${formQuoted(path)}`)}`);
  }
  for (const [name, value] of options) {
    body.append(name, value);
    flags.push(`--form-string ${quoted(`${name}=${value}`)}`);
  }
  return { route, body, headers: { Accept: "text/html" }, flags };
}

export async function send({ route, body, headers }, signal) {
  const authorization = key.value ? { Authorization: `Bearer ${key.value}` } : {};
  const response = await fetch(route, { method: "POST", body, signal, headers: { ...headers, ...authorization } });
  if (response.ok) return headers.Accept === "text/html" ? response.text() : response.json();
  if (response.status === 401) document.getElementById("key-field").hidden = false;
  throw new Problem(await response.json().catch(() => ({ detail: `The service answered ${response.status}.` })));
}

// One part of the page. A newer task cancels the one before, so that a slow answer never replaces a later one.
export class Panel {
  constructor(id) {
    this.status = document.querySelector(`#${id} .status`);
    this.curl = document.querySelector(`#${id} .curl`);
  }

  say(text, isProblem = false) {
    this.status.textContent = text;
    this.status.classList.toggle("problem", isProblem);
  }

  showCurl({ route, headers, flags }) {
    const sent = Object.entries(headers).map(([name, value]) => `-H ${quoted(`${name}: ${value}`)}`);
    if (key.value) sent.push('-H "Authorization: Bearer $KEY"');
    const start = `curl ${quoted(new URL(route, document.baseURI).href)} ${sent.join(" ")}`;
    this.curl.querySelector("pre").textContent = [start, ...flags].join(" \\\n  ");
    this.curl.hidden = false;
  }

  async run(task) {
    this.running?.abort();
    const { signal } = (this.running = new AbortController());
    this.say("Working…");
    try {
      await task(signal);
    } catch (error) {
      if (signal.aborted) return;
      this.say(error instanceof Problem ? error.message : "The service did not answer, or a file has changed. Try again.", true);
    }
  }
}
