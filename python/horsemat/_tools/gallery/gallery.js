// The gallery's page. Text from users' files is only inserted as text nodes.
// Cards are created in batches, as they scroll into view.
const { document, getComputedStyle, history, IntersectionObserver, Option, scrollTo } = globalThis;
const BATCH_SIZE = 120;
const byId = (id) => document.getElementById(id);
const { endings, materials, problems } = JSON.parse(byId("data").textContent);
const grid = byId("grid");
const detail = byId("detail");
let matches = [];
let opened = null;
let order = null; // if set, the grid is sorted by distance to this: { label, point, material }

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const normalized = (text) => text.normalize("NFKD").replace(/\p{Mn}/gu, "").toLowerCase();

// Sorts materials by the distance of their feature vectors to a point.
// The first three features are the mean colour in CIELAB.
function nearest(candidates, { point, material }) {
  const distance = ({ features }) =>
    point.reduce((sum, value, index) => sum + (value - features[index]) ** 2, 0);
  const comparable = candidates.filter((each) => each.features && each !== material);
  const measured = comparable.map((each) => [distance(each), each]);
  return measured.sort(([one], [other]) => one - other).map(([, each]) => each);
}

function hexToLab(hex) {
  const encoded = [1, 3, 5].map((start) => parseInt(hex.slice(start, start + 2), 16) / 255);
  const [r, g, b] = encoded.map((each) => (each <= 0.04045 ? each / 12.92 : ((each + 0.055) / 1.055) ** 2.4));
  const [x, y, z] = [
    (0.4124 * r + 0.3576 * g + 0.1805 * b) / 0.9505,
    0.2126 * r + 0.7152 * g + 0.0722 * b,
    (0.0193 * r + 0.1192 * g + 0.9505 * b) / 1.089,
  ].map((each) => (each > (6 / 29) ** 3 ? Math.cbrt(each) : (each * (29 / 6) ** 2) / 3 + 4 / 29));
  return [116 * y - 16, 500 * (x - y), 200 * (y - z)];
}

function picture({ stem }, ending, alt = "") {
  if (!stem) return make("div", { className: "picture" }, "no picture");
  return make("img", { className: "picture", loading: "lazy", alt, src: `${stem}.${ending}.webp` });
}

function problemItem({ severity, code, place, message }) {
  const kind = make("b", { className: severity }, `${severity} ${code}`);
  return make("li", {}, kind, ` ${message} `, make("small", {}, place));
}

function card(material) {
  const { key, hash, state } = material;
  const count = material.problems.filter((each) => each.severity === state).length;
  const flag = count ? [make("small", { className: state }, plural(count, state))] : [];
  if (material.group) flag.push(make("small", {}, `duplicate group ${material.group}`));
  const parts = key.split("/");
  const label = [parts.pop(), make("small", {}, parts.join("/")), ...flag];
  return make("a", { className: "card", href: hash, title: key }, picture(material, endings.small), ...label);
}

function addCardsUpTo(count) {
  grid.append(...matches.slice(grid.childElementCount, count).map(card));
}

const endObserver = new IntersectionObserver(
  ([{ isIntersecting }]) => {
    if (isIntersecting && grid.childElementCount < matches.length) addBatch();
  },
  { rootMargin: "800px" },
);

function addBatch() {
  addCardsUpTo(grid.childElementCount + BATCH_SIZE);
  endObserver.disconnect(); // observing afresh fires again if the end is still in view
  endObserver.observe(byId("end"));
}

function filter() {
  const words = normalized(byId("search").value).split(/\s+/);
  const menus = ["folder", "shader", "state"].map((name) => [name, byId(name).value]);
  const wanted = menus.filter(([, value]) => value);
  matches = materials.filter(
    (each) =>
      wanted.every(([name, value]) => each[name] === value) &&
      words.every((word) => each.text.includes(word)),
  );
  if (byId("duplicates").checked) {
    matches = matches.filter((each) => each.group).sort((a, b) => a.group - b.group);
  }
  if (order) matches = nearest(matches, order);
  byId("order").hidden = !order;
  byId("order").textContent = order ? `× ${order.label}` : "";
  byId("count").value = plural(matches.length, "material");
  grid.replaceChildren();
  addBatch();
}

function sortBy(chosen) {
  order = chosen;
  filter();
}

function similar(material) {
  if (!material.features) return [];
  const like = { label: `Like ${material.key}`, point: material.features, material };
  const cards = nearest(materials, like).slice(0, 4).map(card);
  const onclick = () => {
    byId("filters").reset();
    sortBy(like);
    detail.close();
    scrollTo(0, 0);
  };
  const all = make("button", { id: "like", onclick }, "Sort all by likeness");
  return cards.length
    ? [make("h3", {}, "Most alike"), make("div", { className: "similar" }, ...cards), all]
    : [];
}

function table(rows) {
  return make(
    "table",
    {},
    ...rows.map(([name, value]) => make("tr", {}, make("th", {}, name), make("td", {}, value))),
  );
}

function detailPanel(material) {
  const channel = (name) => make("figure", {}, picture(material, name), make("figcaption", {}, name));
  const { name, shader, tags, color, values } = material;
  const rows = [["name", name], ["shader", shader], ["tags", tags], ["mean colour", color], ...values].filter(
    ([, value]) => value,
  );
  return make(
    "div",
    {},
    make("div", { className: "channels" }, ...(material.stem ? endings.channels.map(channel) : [])),
    table(rows),
    make("ul", { className: "problems" }, ...material.problems.map(problemItem)),
    ...similar(material),
  );
}

function graph({ graph: data }) {
  if (!data) return [];
  const about = make("div", { id: "node", ariaLive: "polite" });
  const describe = (number) => {
    if (number === null) return about.replaceChildren(make("small", {}, "Pick a node to see its values."));
    const { path, category, type, values } = data.nodes[number];
    about.replaceChildren(make("b", {}, path), " ", make("small", {}, `${category}, ${type}`), table(values));
    about.scrollIntoView({ block: "nearest" });
  };
  describe(null);
  // deno-lint-ignore no-undef -- diagram.js is appended to this file if any material has a graph
  const { element } = makeDiagram(data, describe);
  return [make("section", { id: "graph" }, make("h3", {}, "Graph"), element, about)];
}

function openFromHash() {
  const material = materials.find((each) => each.hash === location.hash);
  if (!material) return detail.close();
  opened = material;
  byId("heading").textContent = material.key;
  byId("body").replaceChildren(
    picture(material, endings.large, material.key),
    detailPanel(material),
    ...graph(material),
  );
  if (!detail.open) detail.showModal();
  detail.scrollTop = 0;
}

function step(by) {
  const next = matches.at((matches.indexOf(opened) + by) % matches.length);
  if (next) location.replace(next.hash);
}

function moveFocus(event) {
  const across = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  const by = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[event.key];
  if (!by || event.altKey) return;
  event.preventDefault();
  grid.children[[...grid.children].indexOf(event.target) + by]?.focus();
}

for (const each of materials) {
  each.hash = `#${each.key.split("/").map((part) => encodeURIComponent(part)).join("/")}`;
  each.folder = each.key.includes("/") ? each.key.split("/")[0] : "";
  const codes = each.problems.map(({ code }) => code);
  each.text = normalized([each.key, each.text, ...each.values.flat(), ...codes].join(" "));
}
for (const name of ["folder", "shader"]) {
  const values = [...new Set(materials.map((each) => each[name]))].filter(Boolean).sort();
  byId(name).append(...values.map((value) => new Option(value, value)));
  byId(name).hidden = values.length < 2;
}
byId("duplicates").parentNode.hidden = !materials.some((each) => each.group);
byId("other").hidden = !problems.length;
byId("other").querySelector("summary").append(`${plural(problems.length, "remark")} about other files`);
byId("other").querySelector("ul").append(...problems.map(problemItem));

byId("filters").oninput = filter;
byId("color").oninput = ({ target: { value } }) => {
  order = { label: `Nearest to ${value}`, point: hexToLab(value) }; // the event then reaches the form, which filters
};
byId("order").onclick = () => sortBy(null);
byId("filters").onsubmit = (event) => {
  event.preventDefault();
  grid.firstChild?.focus();
};
byId("before").onclick = () => step(-1);
byId("after").onclick = () => step(1);
byId("close").onclick = () => detail.close();
grid.onkeydown = moveFocus;
detail.onclose = () => {
  history.replaceState(null, "", location.pathname);
  addCardsUpTo(matches.indexOf(opened) + 1);
  grid.children[matches.indexOf(opened)]?.focus();
};
document.onkeydown = (event) => {
  const { key, target, altKey } = event;
  if (detail.open && !altKey && ["ArrowLeft", "ArrowRight"].includes(key)) step(key === "ArrowLeft" ? -1 : 1);
  if (detail.open || key !== "/" || target === byId("search")) return;
  event.preventDefault();
  byId("search").focus();
};
globalThis.onhashchange = openFromHash;
filter();
openFromHash();
