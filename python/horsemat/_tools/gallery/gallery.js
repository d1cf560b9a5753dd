"use strict";
// Users' text reaches the page only as text nodes. Cards are made a batch at a time, as they come into view.
const BATCH = 120;
const byId = (id) => document.getElementById(id);
const { endings, materials, problems } = JSON.parse(byId("data").textContent);
const [grid, detail] = [byId("grid"), byId("detail")];
let matches = [];
let opened = null;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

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
  const words = byId("search").value.toLowerCase().normalize().split(/\s+/);
  const wanted = ["folder", "shader", "state"].map((name) => [name, byId(name).value]).filter(([, value]) => value);
  matches = materials.filter(
    (each) => wanted.every(([name, value]) => each[name] === value) && words.every((word) => each.text.includes(word)),
  );
  byId("count").value = counted(matches.length, "material");
  grid.replaceChildren();
  grow();
}

function facts(material) {
  const channel = (name) => make("figure", {}, picture(material, name), make("figcaption", {}, name));
  const rows = [["name", material.name], ["shader", material.shader], ...material.values].filter(([, value]) => value);
  return make(
    "div",
    {},
    make("div", { className: "channels" }, ...(material.stem ? endings.channels.map(channel) : [])),
    make("table", {}, ...rows.map(([name, value]) => make("tr", {}, make("th", {}, name), make("td", {}, value)))),
    make("ul", { className: "problems" }, ...material.problems.map(problemItem)),
  );
}

function followAddress() {
  const material = materials.find((each) => each.hash === location.hash);
  if (!material) return detail.close();
  opened = material;
  byId("heading").textContent = material.key;
  byId("body").replaceChildren(picture(material, endings.large, material.key), facts(material));
  if (!detail.open) detail.showModal();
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
  each.text = [each.key, each.name, each.shader, ...each.values.flat(), ...codes].join(" ").toLowerCase().normalize();
}
for (const name of ["folder", "shader"]) {
  const values = [...new Set(materials.map((each) => each[name]))].filter(Boolean).sort();
  byId(name).append(...values.map((value) => new Option(value, value)));
  byId(name).hidden = values.length < 2;
}
byId("other").hidden = !problems.length;
byId("other").firstChild.append(`${counted(problems.length, "remark")} about other files`);
byId("other").lastChild.append(...problems.map(problemItem));

byId("filters").oninput = filter;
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
