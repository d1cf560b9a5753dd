"use strict";
// Users' text reaches the page only as text nodes. Cards are made a batch at a time, as they come into view.
const BATCH = 120;
const byId = (id) => document.getElementById(id);
const { endings, materials, problems } = JSON.parse(byId("data").textContent);
const [grid, detail] = [byId("grid"), byId("detail")];
let matches = [];
let opened = null;
let order = null; // what the grid is sorted by nearness to: { label, point, material }

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const folded = (text) => text.normalize("NFKD").replace(/\p{Mn}/gu, "").toLowerCase();

// A material's features are a point that horsemat worked out. Its first three numbers are the mean colour in CIELAB.
function nearest(candidates, { point, material }) {
  const distance = ({ features }) => point.reduce((sum, value, index) => sum + (value - features[index]) ** 2, 0);
  const measured = candidates.filter((each) => each.features && each !== material).map((each) => [distance(each), each]);
  return measured.sort(([one], [other]) => one - other).map(([, each]) => each);
}

function lab(hex) {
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
  const flag = count ? [make("small", { className: state }, counted(count, state))] : [];
  if (material.group) flag.push(make("small", {}, `duplicate group ${material.group}`));
  const parts = key.split("/");
  const label = [parts.pop(), make("small", {}, parts.join("/")), ...flag];
  return make("a", { className: "card", href: hash, title: key }, picture(material, endings.small), ...label);
}

function growTo(count) {
  grid.append(...matches.slice(grid.childElementCount, count).map(card));
}

const ending = new IntersectionObserver(
  ([{ isIntersecting }]) => {
    if (isIntersecting && grid.childElementCount < matches.length) grow();
  },
  { rootMargin: "800px" },
);

function grow() {
  growTo(grid.childElementCount + BATCH);
  ending.disconnect(); // so that it says again if the end is still in view
  ending.observe(byId("end"));
}

function filter() {
  const words = folded(byId("search").value).split(/\s+/);
  const wanted = ["folder", "shader", "state"].map((name) => [name, byId(name).value]).filter(([, value]) => value);
  matches = materials.filter(
    (each) => wanted.every(([name, value]) => each[name] === value) && words.every((word) => each.text.includes(word)),
  );
  if (byId("duplicates").checked) matches = matches.filter((each) => each.group).sort((a, b) => a.group - b.group);
  if (order) matches = nearest(matches, order);
  byId("order").hidden = !order;
  byId("order").textContent = order ? `× ${order.label}` : "";
  byId("count").value = counted(matches.length, "material");
  grid.replaceChildren();
  grow();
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
  return cards.length ? [make("h3", {}, "Most alike"), make("div", { className: "similar" }, ...cards), all] : [];
}

function table(rows) {
  return make("table", {}, ...rows.map(([name, value]) => make("tr", {}, make("th", {}, name), make("td", {}, value))));
}

function facts(material) {
  const channel = (name) => make("figure", {}, picture(material, name), make("figcaption", {}, name));
  const { name, shader, tags, color, values } = material;
  const rows = [["name", name], ["shader", shader], ["tags", tags], ["mean colour", color], ...values].filter(([, value]) => value);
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
  return [make("section", { id: "graph" }, make("h3", {}, "Graph"), makeDiagram(data, describe).element, about)];
}

function followAddress() {
  const material = materials.find((each) => each.hash === location.hash);
  if (!material) return detail.close();
  opened = material;
  byId("heading").textContent = material.key;
  byId("body").replaceChildren(picture(material, endings.large, material.key), facts(material), ...graph(material));
  if (!detail.open) detail.showModal();
  detail.scrollTop = 0;
}

function step(by) {
  const next = matches.at((matches.indexOf(opened) + by) % matches.length);
  if (next) location.replace(next.hash);
}

function moveFocus({ key, target }) {
  const across = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  const by = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[key];
  grid.children[[...grid.children].indexOf(target) + by]?.focus();
  return !by;
}

for (const each of materials) {
  each.hash = `#${each.key.split("/").map((part) => encodeURIComponent(part)).join("/")}`;
  each.folder = each.key.includes("/") ? each.key.split("/")[0] : "";
  const codes = each.problems.map(({ code }) => code);
  each.text = folded([each.key, each.text, ...each.values.flat(), ...codes].join(" "));
}
for (const name of ["folder", "shader"]) {
  const values = [...new Set(materials.map((each) => each[name]))].filter(Boolean).sort();
  byId(name).append(...values.map((value) => new Option(value, value)));
  byId(name).hidden = values.length < 2;
}
byId("duplicates").parentNode.hidden = !materials.some((each) => each.group);
byId("other").hidden = !problems.length;
byId("other").firstChild.append(`${counted(problems.length, "remark")} about other files`);
byId("other").lastChild.append(...problems.map(problemItem));

byId("filters").oninput = filter;
byId("color").oninput = ({ target: { value } }) => (order = { label: `Nearest to ${value}`, point: lab(value) });
byId("order").onclick = () => sortBy(null);
byId("filters").onsubmit = () => (grid.firstChild?.focus(), false);
byId("before").onclick = () => step(-1);
byId("after").onclick = () => step(1);
byId("close").onclick = () => detail.close();
grid.onkeydown = (event) => event.altKey || moveFocus(event);
detail.onclose = () => {
  history.replaceState(null, "", location.pathname);
  growTo(matches.indexOf(opened) + 1);
  grid.children[matches.indexOf(opened)]?.focus();
};
document.onkeydown = ({ key, target, altKey }) => {
  if (detail.open && !altKey && ["ArrowLeft", "ArrowRight"].includes(key)) step(key === "ArrowLeft" ? -1 : 1);
  if (detail.open || key !== "/" || target === byId("search")) return true;
  byId("search").focus();
  return false;
};
window.onhashchange = followAddress;
filter();
followAddress();
