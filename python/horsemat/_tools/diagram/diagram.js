// Draws the data from diagram_data(). Text from users' files is only inserted as text nodes and properties.
// `onPick` is called with the index of the node that the user picks, or with null for none.
// The result's `show` selects a node without calling `onPick`.
// deno-lint-ignore no-unused-vars -- this file is joined to gallery.js or diagram_widget.js, which call it
function makeDiagram({ sizes, extent, nodes, wires, leftOut }, onPick) {
  const { document, Option, ResizeObserver } = globalThis;
  const READABLE_SCALE = 0.72;
  const MAX_SCALE = 2;
  const MAX_HEIGHT = 380;
  const make = (tag, className, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), { className }, properties);
    element.append(...children);
    return element;
  };
  const makeSvg = (tag, attributes) => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  };
  const typeClass = (type) =>
    /^(color|vector)/.exec(type)?.[0] ?? (/shader$|DF$|^material$/.test(type) ? "shader" : "number");
  const nameOf = ({ path }) => path.split("/").pop();
  let scale = 1;
  let picked = null;
  let current = 0; // the node that has the keyboard focus, or gets it next

  function wirePath({ from, to, row, lanes }) {
    let [x, y] = [nodes[from].at[0] + sizes.width, nodes[from].at[1] + sizes.head / 2];
    let steps = `M${x} ${y}`;
    const curveTo = (endX, endY) => `C${(x + endX) / 2} ${y} ${(x + endX) / 2} ${endY} ${endX} ${endY}`;
    for (const lane of lanes) {
      steps += curveTo(x + sizes.gap, lane);
      [x, y] = [x + sizes.gap + sizes.width, lane];
      steps += `H${x}`;
    }
    return steps + curveTo(nodes[to].at[0], nodes[to].at[1] + sizes.head + sizes.row * (row + 0.5));
  }

  function nodeButton(node, number) {
    const line = (kind, text, height) => make("span", kind, { style: `line-height: ${height}px` }, text);
    const about = `${node.category}, ${node.type}`;
    const element = make(
      "button",
      `hm-node hm-${typeClass(node.type)}${node.category === "input" ? " hm-graph-input" : ""}`,
      {
        type: "button",
        tabIndex: number ? -1 : 0,
        title: `${node.path}\n${about}`,
        ariaLabel: `${nameOf(node)}: ${about}`,
      },
      make(
        "span",
        "hm-head",
        { style: `height: ${sizes.head}px` },
        line("hm-name", nameOf(node), 16),
        line("hm-kind", node.category, 14),
      ),
      ...node.inputs.map((name) => line("hm-port", name, sizes.row)),
    );
    Object.assign(element.style, {
      left: `${node.at[0]}px`,
      top: `${node.at[1]}px`,
      width: `${sizes.width}px`,
    });
    element.onclick = () => pick(number === picked ? null : number);
    element.onfocus = () => makeCurrent(number);
    return element;
  }

  const paths = wires.map((wire) =>
    makeSvg("path", { d: wirePath(wire), class: `hm-${typeClass(wire.type)}` })
  );
  const drawing = makeSvg("svg", { width: extent[0], height: extent[1], "aria-hidden": true });
  drawing.append(...paths);
  const boxes = nodes.map(nodeButton);
  const sheet = make("div", "hm-sheet", {}, drawing, ...boxes);
  const frame = make("div", "hm-frame", {}, sheet);
  const viewport = make("div", "hm-viewport", { tabIndex: -1 }, frame);

  const byName = nodes.map((node, number) => new Option(`${nameOf(node)} (${node.category})`, number));
  byName.sort((a, b) => a.text.localeCompare(b.text, undefined, { numeric: true }));
  const count = `${nodes.length.toLocaleString("en")} node${nodes.length === 1 ? "" : "s"}`;
  const menu = make("select", "", { ariaLabel: "Pick a node" }, new Option("Pick a node…", ""), ...byName);
  menu.onchange = () => pick(menu.value ? Number(menu.value) : null);
  const tool = (text, title, onclick) =>
    make("button", "", { type: "button", title, ariaLabel: title, onclick }, text);
  const tools = make(
    "div",
    "hm-tools",
    {},
    menu,
    make(
      "span",
      "",
      {},
      leftOut ? `${count}, and ${leftOut.toLocaleString("en")} more that are not shown` : count,
    ),
    tool("−", "Zoom out", () => zoom(scale / 1.25)),
    tool("+", "Zoom in", () => zoom(scale * 1.25)),
    tool("Fit", "Fit the whole graph", () => zoom(scaleToFit())),
  );
  const element = make("div", "hm-diagram", { role: "group", ariaLabel: "Node graph" }, tools, viewport);
  element.dataset.lmSuppressShortcuts = "true"; // JupyterLab would take the arrow keys

  const scaleToFit = () =>
    Math.min(1, (viewport.offsetWidth - 4) / extent[0], (viewport.offsetHeight - 4) / extent[1]);

  // Zooms around the point (x, y) of the viewport.
  function zoom(wanted, x = viewport.clientWidth / 2, y = viewport.clientHeight / 2) {
    const point = [
      (viewport.scrollLeft + x - frame.offsetLeft) / scale,
      (viewport.scrollTop + y - frame.offsetTop) / scale,
    ];
    scale = Math.min(Math.max(wanted, Math.min(scaleToFit(), READABLE_SCALE)), MAX_SCALE);
    sheet.style.transform = `scale(${scale})`;
    Object.assign(frame.style, { width: `${extent[0] * scale}px`, height: `${extent[1] * scale}px` });
    viewport.scrollTo(point[0] * scale + frame.offsetLeft - x, point[1] * scale + frame.offsetTop - y);
  }

  // Scrolls a node into view. scrollIntoView would scroll the page too.
  function reveal(number) {
    if (scale < READABLE_SCALE / 2) zoom(READABLE_SCALE);
    const [left, top] = [
      nodes[number].at[0] * scale + frame.offsetLeft,
      nodes[number].at[1] * scale + frame.offsetTop,
    ];
    const [width, height] = [sizes.width * scale, boxes[number].offsetHeight * scale];
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = viewport;
    if (left < scrollLeft || left + width > scrollLeft + clientWidth) {
      viewport.scrollLeft = left + (width - clientWidth) / 2;
    }
    if (top < scrollTop || top + height > scrollTop + clientHeight) {
      viewport.scrollTop = top + (height - clientHeight) / 2;
    }
  }

  // Only one node is a tab stop. The arrow keys move to the others.
  function makeCurrent(number) {
    boxes[current].tabIndex = -1;
    current = number;
    boxes[current].tabIndex = 0;
  }

  function show(number) {
    picked = number;
    menu.value = number ?? "";
    boxes.forEach((each, index) => (each.ariaPressed = index === number));
    wires.forEach(({ from, to }, index) =>
      paths[index].classList.toggle("hm-lit", from === number || to === number)
    );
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
    const inColumn = (sign) =>
      [...nodes.keys()].filter((each) => nodes[each].at[0] === x && (nodes[each].at[1] - y) * sign > 0);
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
    } else if (event.key === "Escape" && picked !== null) {
      pick(null);
    } else if (["+", "=", "-"].includes(event.key)) {
      zoom(event.key === "-" ? scale / 1.25 : scale * 1.25);
    } else if (event.key === "Enter" || event.key === " ") {
      boxes[current].click();
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  };
  menu.onkeydown = (event) => {
    if (event.key.startsWith("Arrow")) event.stopPropagation();
  };
  viewport.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // a pinch gesture also sets ctrlKey
    event.preventDefault();
    const { left, top } = viewport.getBoundingClientRect();
    zoom(scale * 1.1 ** -Math.sign(event.deltaY), event.clientX - left, event.clientY - top);
  };
  viewport.onpointerdown = ({ target, pointerId, pointerType, offsetX, offsetY }) => {
    const isOnScrollbar = target === viewport &&
      (offsetX >= viewport.clientWidth || offsetY >= viewport.clientHeight);
    if (pointerType === "mouse" && !isOnScrollbar && !target.closest(".hm-node")) {
      viewport.setPointerCapture(pointerId);
    }
  };
  viewport.onpointermove = ({ pointerId, movementX, movementY }) => {
    if (viewport.hasPointerCapture(pointerId)) viewport.scrollBy(-movementX, -movementY);
  };

  const currentView = () => (viewport.clientWidth ? [scale, viewport.scrollLeft, viewport.scrollTop] : null);
  const diagram = { element, show, currentView, initialView: null };

  // The viewport has no size until it is in the page. It then scrolls to `initialView`, or else to the root node.
  const observer = new ResizeObserver(() => {
    if (!viewport.clientWidth) return;
    observer.disconnect();
    const across = Math.max(Math.min(1, (viewport.offsetWidth - 4) / extent[0]), READABLE_SCALE);
    viewport.style.height = `${Math.min(extent[1] * across + 20, MAX_HEIGHT)}px`;
    zoom(diagram.initialView ? diagram.initialView[0] : Math.max(scaleToFit(), READABLE_SCALE));
    const root = (nodes[0].at[1] + sizes.head) * scale - viewport.clientHeight / 2;
    viewport.scrollTo(...(diagram.initialView ? diagram.initialView.slice(1) : [viewport.scrollWidth, root]));
    show(picked);
  });
  observer.observe(viewport);
  return diagram;
}
