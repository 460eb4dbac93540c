// The address holds the view, every choice made, and perhaps a place in the view, as in
// "#history&blobs=blobs+320x200+n%3D6&at=every-run-newest-first".
function parse(hash) {
  return new URLSearchParams(`view=${hash.slice(1)}`);
}

function address(state) {
  const choices = new URLSearchParams(state);
  choices.delete("view");
  return `#${encodeURIComponent(state.get("view"))}${choices.size ? "&" : ""}${choices}`;
}

// Only the chosen option's panel is in the document, so that ids are unique and it stays small.
const panels = new WeakMap();

function choose(group, wanted) {
  const current = group.querySelector(":scope > [data-option]");
  if (!panels.has(group)) {
    const others = [...group.querySelectorAll(":scope > template")];
    panels.set(group, [current, ...others.map((template) => template.content.firstElementChild)]);
  }
  const options = panels.get(group);
  const panel = options.find((option) => option.dataset.option === wanted) ?? options[0];
  if (panel !== current) current.replaceWith(panel);
}

function markCurrent(links, wanted) {
  const current = [...links].find((link) => link.dataset.value === wanted) ?? links[0];
  for (const link of links) link.ariaCurrent = link === current ? "true" : null;
}

// A link is written with only what it changes. With the rest added, it can also be copied.
function completeLink(link, state) {
  const target = new URLSearchParams(state);
  target.delete("at");
  link.dataset.change ??= link.getAttribute("href");
  parse(link.dataset.change).forEach((value, key) => value && target.set(key, value));
  link.href = address(target);
}

function show(state) {
  // A live collection, which takes in the groups inside each panel as that is put in place.
  for (const group of document.getElementsByClassName("panels")) {
    choose(group, state.get(group.dataset.key));
  }
  const view = document.querySelector("section");
  state.set("view", view.parentElement.dataset.option);
  document.title = `fx: ${view.querySelector("h1").textContent}`;
  markCurrent(document.querySelectorAll("nav a"), view.dataset.listed);
  for (const tabs of document.querySelectorAll("[data-tabs]")) {
    markCurrent(tabs.children, state.get(tabs.dataset.tabs));
  }
  for (const menu of document.querySelectorAll("select")) {
    menu.value = state.get(menu.name);
    menu.selectedIndex = Math.max(menu.selectedIndex, 0);
  }
  for (const box of document.querySelectorAll("input")) {
    box.checked = state.has(box.name) ? state.get(box.name) === "1" : box.defaultChecked;
  }
  for (const link of document.querySelectorAll("a[href^='#']")) completeLink(link, state);
  for (const slot of document.querySelectorAll("[data-file]")) {
    slot.replaceChildren(document.getElementById(slot.dataset.file).content.cloneNode(true));
    const code = slot.firstElementChild;
    code.scrollTop = code.children[slot.dataset.line].offsetTop - code.children[0].offsetTop;
  }
  document.querySelectorAll(".chart").forEach(drawChart);
}

function visit() {
  const state = parse(location.hash);
  document.querySelector("nav:popover-open")?.hidePopover();
  document.querySelector(".target")?.classList.remove("target");
  show(state);
  const place = document.getElementById(state.get("at"));
  place?.classList.add("target");
  if (place?.closest("details")) place.closest("details").open = true;
  if (history.state) scrollTo(0, history.state.scrolled);
  else if (place) place.scrollIntoView({ block: place.matches("tr") ? "center" : "start" });
  else scrollTo(0, 0);
  // The next Tab goes on from here, unless the reader is on a row of tabs.
  if (!document.activeElement.closest("[data-tabs]")) {
    Object.assign(place ?? document.querySelector("h1"), { tabIndex: -1 }).focus({ preventScroll: true });
  }
}

// The browser cannot restore the place by itself, since the view is not there yet when it tries.
function remember(url) {
  history.replaceState({ scrolled: scrollY }, "", url);
}

history.scrollRestoration = "manual";
addEventListener("scrollend", () => remember());
addEventListener("click", () => remember());
addEventListener("popstate", visit);
addEventListener("change", ({ target }) => {
  const state = parse(location.hash);
  state.set(target.name, target.type === "checkbox" ? Number(target.checked) : target.value);
  state.delete("at");
  show(state);
  remember(address(state));
  // The menu of machines is inside the panel that it replaces.
  document.getElementsByName(target.name)[0].focus({ preventScroll: true });
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  document.querySelectorAll(".chart").forEach(drawChart);
});
visit();
