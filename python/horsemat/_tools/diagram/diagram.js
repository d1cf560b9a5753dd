// Draws what diagram_data makes. Users' text reaches the page only as text nodes and properties.
// `onPick` hears the number of the node that the user picks, or null for none. `show` marks one without telling it.
function makeDiagram({ sizes, extent, nodes, wires, leftOut }, onPick) {
  const [READABLE, LARGEST, TALLEST] = [0.72, 2, 380];
  const make = (tag, className, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), { className }, properties);
    element.append(...children);
    return element;
  };
  const shape = (tag, attributes) => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  };
  const family = (type) =>
    /^(color|vector)/.exec(type)?.[0] ?? (/shader$|DF$|^material$/.test(type) ? "shader" : "number");
  const nameOf = ({ path }) => path.split("/").pop();
  let [scale, picked, current] = [1, null, 0];

  function curve({ from, to, row, lanes }) {
    let [x, y] = [nodes[from].at[0] + sizes.width, nodes[from].at[1] + sizes.head / 2];
    let steps = `M${x} ${y}`;
    const bend = (right, down) => (steps += `C${(x + right) / 2} ${y} ${(x + right) / 2} ${down} ${right} ${down}`);
    for (const lane of lanes) {
      bend(x + sizes.gap, lane);
      [x, y] = [x + sizes.gap + sizes.width, lane];
      steps += `H${x}`;
    }
    return bend(nodes[to].at[0], nodes[to].at[1] + sizes.head + sizes.row * (row + 0.5));
  }

  function box(node, number) {
    const line = (kind, text, height) => make("span", kind, { style: `line-height: ${height}px` }, text);
    const about = `${node.category}, ${node.type}`;
    const element = make(
      "button",
      `hm-node hm-${family(node.type)}${node.category === "input" ? " hm-graph-input" : ""}`,
      { type: "button", tabIndex: number ? -1 : 0, title: `${node.path}\n${about}`, ariaLabel: `${nameOf(node)}: ${about}` },
      make("span", "hm-head", { style: `height: ${sizes.head}px` }, line("hm-name", nameOf(node), 16), line("hm-kind", node.category, 14)),
      ...node.inputs.map((name) => line("hm-port", name, sizes.row)),
    );
    Object.assign(element.style, { left: `${node.at[0]}px`, top: `${node.at[1]}px`, width: `${sizes.width}px` });
    element.onclick = () => pick(number === picked ? null : number);
    element.onfocus = () => makeCurrent(number);
    return element;
  }

  const paths = wires.map((wire) => shape("path", { d: curve(wire), class: `hm-${family(wire.type)}` }));
  const drawing = shape("svg", { width: extent[0], height: extent[1], "aria-hidden": true });
  drawing.append(...paths);
  const boxes = nodes.map(box);
  const sheet = make("div", "hm-sheet", {}, drawing, ...boxes);
  const frame = make("div", "hm-frame", {}, sheet);
  const viewport = make("div", "hm-viewport", { tabIndex: -1 }, frame);

  const byName = nodes.map((node, number) => new Option(`${nameOf(node)} (${node.category})`, number));
  byName.sort((a, b) => a.text.localeCompare(b.text, undefined, { numeric: true }));
  const count = `${nodes.length.toLocaleString("en")} node${nodes.length === 1 ? "" : "s"}`;
  const menu = make("select", "", { ariaLabel: "Pick a node" }, new Option("Pick a node…", ""), ...byName);
  menu.onchange = () => pick(menu.value ? Number(menu.value) : null);
  const tool = (text, title, onclick) => make("button", "", { type: "button", title, ariaLabel: title, onclick }, text);
  const tools = make(
    "div",
    "hm-tools",
    {},
    menu,
    make("span", "", {}, leftOut ? `${count}, and ${leftOut.toLocaleString("en")} more that are not shown` : count),
    tool("−", "Zoom out", () => zoom(scale / 1.25)),
    tool("+", "Zoom in", () => zoom(scale * 1.25)),
    tool("Fit", "Fit the whole graph", () => zoom(fitting())),
  );
  const element = make("div", "hm-diagram", { role: "group", ariaLabel: "Node graph" }, tools, viewport);
  element.dataset.lmSuppressShortcuts = "true"; // JupyterLab would take the arrow keys

  const fitting = () => Math.min(1, (viewport.offsetWidth - 4) / extent[0], (viewport.offsetHeight - 4) / extent[1]);

  // Keeps the point of the sheet that is at (x, y) in the viewport where it is.
  function zoom(wanted, x = viewport.clientWidth / 2, y = viewport.clientHeight / 2) {
    const point = [(viewport.scrollLeft + x - frame.offsetLeft) / scale, (viewport.scrollTop + y - frame.offsetTop) / scale];
    scale = Math.min(Math.max(wanted, Math.min(fitting(), READABLE)), LARGEST);
    sheet.style.transform = `scale(${scale})`;
    Object.assign(frame.style, { width: `${extent[0] * scale}px`, height: `${extent[1] * scale}px` });
    viewport.scrollTo(point[0] * scale + frame.offsetLeft - x, point[1] * scale + frame.offsetTop - y);
  }

  // Scrolls only the diagram, where scrollIntoView would move the page too.
  function reveal(number) {
    if (scale < READABLE / 2) zoom(READABLE);
    const [left, top] = [nodes[number].at[0] * scale + frame.offsetLeft, nodes[number].at[1] * scale + frame.offsetTop];
    const [width, height] = [sizes.width * scale, boxes[number].offsetHeight * scale];
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = viewport;
    if (left < scrollLeft || left + width > scrollLeft + clientWidth) viewport.scrollLeft = left + (width - clientWidth) / 2;
    if (top < scrollTop || top + height > scrollTop + clientHeight) viewport.scrollTop = top + (height - clientHeight) / 2;
  }

  // One node is a stop for Tab, and the arrow keys move among the rest.
  function makeCurrent(number) {
    boxes[current].tabIndex = -1;
    boxes[(current = number)].tabIndex = 0;
  }

  function show(number) {
    picked = number;
    menu.value = number ?? "";
    boxes.forEach((each, index) => (each.ariaPressed = index === number));
    wires.forEach(({ from, to }, index) => paths[index].classList.toggle("hm-lit", from === number || to === number));
    element.classList.toggle("hm-has-pick", number !== null);
    if (number === null) return;
    makeCurrent(number);
    if (viewport.clientWidth) reveal(number);
  }

  function pick(number) {
    show(number);
    onPick(number);
  }

  function neighbour(key) {
    const [x, y] = nodes[current].at;
    const inColumn = (sign) => [...nodes.keys()].filter((each) => nodes[each].at[0] === x && (nodes[each].at[1] - y) * sign > 0);
    const candidates = {
      ArrowLeft: () => wires.filter(({ to }) => to === current).map(({ from }) => from),
      ArrowRight: () => wires.filter(({ from }) => from === current).map(({ to }) => to),
      ArrowUp: () => inColumn(-1),
      ArrowDown: () => inColumn(1),
      Home: () => [0],
    }[key]?.();
    const distance = (each) => 1e6 * Math.abs(nodes[each].at[0] - x) + Math.abs(nodes[each].at[1] - y);
    return candidates && (candidates.sort((a, b) => distance(a) - distance(b))[0] ?? current);
  }

  viewport.onkeydown = (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const next = neighbour(event.key);
    if (next !== undefined) {
      reveal(next);
      boxes[next].focus({ preventScroll: true });
    } else if (event.key === "Escape" && picked !== null) pick(null);
    else if ("+=-".includes(event.key)) zoom(event.key === "-" ? scale / 1.25 : scale * 1.25);
    else if (event.key === "Enter" || event.key === " ") boxes[current].click();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  menu.onkeydown = (event) => {
    if (event.key.startsWith("Arrow")) event.stopPropagation();
  };
  viewport.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // a pinch has ctrlKey too
    event.preventDefault();
    const { left, top } = viewport.getBoundingClientRect();
    zoom(scale * 1.1 ** -Math.sign(event.deltaY), event.clientX - left, event.clientY - top);
  };
  viewport.onpointerdown = ({ target, pointerId, pointerType, offsetX, offsetY }) => {
    const isOnBar = target === viewport && (offsetX >= viewport.clientWidth || offsetY >= viewport.clientHeight);
    if (pointerType === "mouse" && !isOnBar && !target.closest(".hm-node")) viewport.setPointerCapture(pointerId);
  };
  viewport.onpointermove = ({ pointerId, movementX, movementY }) => {
    if (viewport.hasPointerCapture(pointerId)) viewport.scrollBy(-movementX, -movementY);
  };

  // It has no size until it is in the page. Then it starts at the root, or where `view` says that another left off.
  const diagram = { element, show, view: null, look: () => viewport.clientWidth && [scale, viewport.scrollLeft, viewport.scrollTop] };
  const watching = new ResizeObserver(() => {
    if (!viewport.clientWidth) return;
    watching.disconnect();
    const across = Math.max(Math.min(1, (viewport.offsetWidth - 4) / extent[0]), READABLE);
    viewport.style.height = `${Math.min(extent[1] * across + 20, TALLEST)}px`;
    zoom(diagram.view ? diagram.view[0] : Math.max(fitting(), READABLE));
    const root = (nodes[0].at[1] + sizes.head) * scale - viewport.clientHeight / 2;
    viewport.scrollTo(...(diagram.view ? diagram.view.slice(1) : [viewport.scrollWidth, root]));
    show(picked);
  });
  watching.observe(viewport);
  return diagram;
}
