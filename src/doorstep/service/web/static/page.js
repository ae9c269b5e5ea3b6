// The server draws the page. This sends the taps, and fetches the page again when something has changed.

const POLL_MS = 3000;
const $ = (selector) => document.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

export async function call(method, path, body) {
  const response = await fetch(`/api/${path}`, {
    method,
    headers: { "content-type": "application/json", "x-csrf-token": $("meta[name=csrf-token]").content },
    body: JSON.stringify(body),
  }).catch(() => Promise.reject(new Error("Doorstep isn't answering.")));
  if (response.status === 401) location.reload();
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.detail ?? response.statusText);
  return answer;
}

let toastTimer;
export function toast(words, undo) {
  const box = $(".toast"), button = $(".toast button");
  box.hidden = false;
  $(".toast span").textContent = words;
  button.hidden = !undo;
  button.onclick = undo;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.hidden = true), 4000 + 40 * words.length);
}

function localTime(date) {
  const midnight = (each) => new Date(each).setHours(0, 0, 0, 0);
  const daysAgo = Math.round((midnight(Date.now()) - midnight(date)) / 86400000);
  const year = daysAgo > 300 ? "numeric" : undefined;
  const day = ["Today", "Yesterday"][daysAgo] ?? date.toLocaleDateString([], { weekday: "short", day: "numeric", month: "short", year });
  return `${day}, ${date.toLocaleTimeString([], { timeStyle: "short" })}`;
}

function localise(root) {
  for (const time of all("time", root)) time.textContent = localTime(new Date(time.dateTime));
}

function loadLivePictures() {
  for (const image of all("img[data-live]").filter((each) => each.complete)) {
    image.onload = () => (image.hidden = false);
    image.onerror = () => (image.hidden = true);
    image.src = `${image.dataset.live}?at=${Date.now()}`;
  }
}

async function redraw() {
  const response = await fetch(location.href);
  if (!response.ok || response.redirected) return location.reload();
  const main = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
  const focused = document.activeElement?.id;
  localise(main);
  for (const kept of all("img[data-live]")) main.querySelector(`img[data-live="${kept.dataset.live}"]`)?.replaceWith(kept);
  $("main").replaceWith(main);
  document.getElementById(focused)?.focus({ preventScroll: true });
}

async function act(method, path, body, done) {
  try {
    const answer = await call(method, path, body);
    await redraw();
    done?.(answer);
  } catch (error) {
    toast(error.message);
    for (const box of all("input[role=switch]")) box.checked = box.defaultChecked;
  }
}

function review(button) {
  const { event, review: before } = button.parentElement.dataset;
  const label = button.value === before ? null : button.value;
  const put = (label, done) => act("PUT", `events/${event}/review`, { label }, done);
  const undo = () => put(before || null, () => toast("Undone"));
  put(label, () => toast(label ? `Marked as ${button.textContent.toLowerCase()}` : "Review taken back", undo));
}

function play(link) {
  const frame = Object.assign(document.createElement("div"), { className: "media" });
  frame.append(Object.assign(document.createElement("video"), { src: link.dataset.clip, controls: true, autoplay: true, playsInline: true }));
  link.replaceWith(frame);
}

const taps = {
  ".review button": review,
  "[data-clip]": play,
  "[data-clear]": ({ dataset }) => act("DELETE", `cameras/${dataset.clear}/waiting`),
  "[data-learn]": ({ dataset }) => act("POST", `cameras/${dataset.learn}/learning`, undefined, ({ detail }) => toast(detail)),
  "[data-unlearn]": ({ dataset }) => act("DELETE", `cameras/${dataset.unlearn}/learning`, undefined, ({ detail }) => toast(detail)),
  "[data-logout]": () => call("POST", "logout").finally(() => location.assign("/login")),
};

document.addEventListener("click", (event) => {
  for (const [selector, handle] of Object.entries(taps)) {
    const target = event.target.closest(selector);
    if (target && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      handle(target);
    }
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-go]")) location.assign(target.value);
  if (target.matches("[role=switch]")) act("PATCH", `cameras/${target.dataset.camera}/alerts`, { [target.name]: target.checked });
});

async function poll() {
  if (document.hidden) return;
  loadLivePictures();
  localise(document);
  const status = await call("GET", "status").catch(() => null);
  $(".unreachable").hidden = status !== null;
  const shown = $("main").dataset.revision, busy = all("video").some((video) => !video.paused);
  if (status && shown && shown !== status.revision && !busy) await redraw();
}

localise(document);
loadLivePictures();
setInterval(poll, POLL_MS);
document.addEventListener("visibilitychange", poll);
