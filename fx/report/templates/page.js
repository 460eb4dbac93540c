// The address holds a place and every choice made, as in "#history&blobs=blobs+320x200+n%3D6".
function parse(hash) {
  const [place, ...choices] = hash.slice(1).split("&");
  const anchor = new URLSearchParams(`=${place}`).get("");
  return { anchor, choices: new URLSearchParams(choices.join("&")) };
}

function address({ anchor, choices }) {
  return `#${encodeURIComponent(anchor)}${choices.size ? "&" : ""}${choices}`;
}

// Only the chosen option's panel is in the document, so that ids are unique and it stays small.
const panels = new WeakMap();

function choose(choice, wanted) {
  const current = choice.querySelector(":scope > [data-option]");
  if (!panels.has(choice)) {
    const others = [...choice.querySelectorAll(":scope > template")];
    panels.set(choice, [current, ...others.map((template) => template.content.firstElementChild)]);
  }
  const options = panels.get(choice);
  const panel = options.find((option) => option.dataset.option === wanted) ?? options[0];
  if (panel !== current) current.replaceWith(panel);
  const menu = choice.querySelector(":scope > label > select");
  if (menu) menu.selectedIndex = options.indexOf(panel);
}

function show({ choices }) {
  // A live collection, which takes in the choices inside each panel as it is put in place.
  for (const choice of document.getElementsByClassName("choice")) {
    choose(choice, choices.get(choice.dataset.key));
  }
  for (const box of document.querySelectorAll("input[type=checkbox]")) {
    box.checked = choices.has(box.name) ? choices.get(box.name) === "1" : box.defaultChecked;
  }
  document.querySelectorAll(".chart").forEach(drawChart);
}

function fillIn(parent) {
  for (const slot of parent.querySelectorAll(":scope > [data-template]:empty")) {
    slot.append(document.getElementById(slot.dataset.template).content.cloneNode(true));
    fillIn(slot);
    const code = slot.querySelector(":scope > pre");
    if (Number(slot.dataset.line)) code.scrollTop = code.children[slot.dataset.line].offsetTop;
  }
}

function visit() {
  const state = parse(location.hash);
  show(state);
  const place = document.getElementById(state.anchor);
  if (!place) return;
  for (let box = place.closest("details"); box; box = box.parentElement.closest("details")) {
    box.open = true;
  }
  place.scrollIntoView();
  // The next Tab goes on from here.
  const start = place.querySelector(":scope > summary") ?? Object.assign(place, { tabIndex: -1 });
  start.focus({ preventScroll: true });
}

document.addEventListener("change", ({ target }) => {
  const state = parse(location.hash);
  const top = target.getBoundingClientRect().top;
  state.anchor = target.closest("section, div[id]")?.id ?? "";
  state.choices.set(target.name, target.type === "checkbox" ? Number(target.checked) : target.value);
  history.replaceState(null, "", address(state));
  show(state);
  // A linked menu further up may have changed the page's height.
  if (target.type !== "checkbox") scrollBy(0, target.getBoundingClientRect().top - top);
});

document.addEventListener("click", (event) => {
  const state = parse(location.hash);
  const link = event.target.closest("a[href^='#']");
  const box = event.target.closest("summary")?.parentElement;
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    const { anchor, choices } = parse(link.getAttribute("href"));
    choices.forEach((value, key) => state.choices.set(key, value));
    history.pushState(null, "", address({ ...state, anchor }));
    visit();
  } else if (box?.id) {
    const anchor = box.open ? (box.closest("section")?.id ?? "") : box.id;
    history.replaceState(null, "", address({ ...state, anchor }));
  }
});

document.addEventListener("toggle", ({ target }) => target.open && fillIn(target), true);
addEventListener("hashchange", visit);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  document.querySelectorAll(".chart").forEach(drawChart);
});
visit();
