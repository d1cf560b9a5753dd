// A picture that orbits under a drag, the arrow keys, or the wheel once it has the focus.
const KEYS = {
  ArrowLeft: [-0.05, 0, 0],
  ArrowRight: [0.05, 0, 0],
  ArrowUp: [0, -0.05, 0],
  ArrowDown: [0, 0.05, 0],
  "+": [0, 0, 1],
  "-": [0, 0, -1],
};

function render({ model, el }) {
  const send = (kind, ...values) => model.send({ kind, values });
  const picture = Object.assign(new Image(), { className: "hm-preview", tabIndex: 0, draggable: false });
  picture.alt = picture.title = "Drag to orbit, click and scroll to zoom, double-click to go back";
  el.append(picture);

  const show = () => {
    URL.revokeObjectURL(picture.src);
    picture.src = URL.createObjectURL(new Blob([model.get("png")], { type: "image/png" }));
  };
  model.on("change:png", show);
  show();

  picture.onpointerdown = (event) => picture.setPointerCapture(event.pointerId);
  picture.onpointermove = (event) => {
    if (picture.hasPointerCapture(event.pointerId))
      send("move", event.movementX / picture.width, event.movementY / picture.width, 0);
  };
  picture.onwheel = (event) => {
    if (document.activeElement !== picture) return; // the notebook scrolls
    event.preventDefault();
    send("move", 0, 0, -Math.sign(event.deltaY));
  };
  picture.onkeydown = (event) => {
    if (!(event.key in KEYS)) return;
    event.preventDefault();
    event.stopPropagation();
    send("move", ...KEYS[event.key]);
  };
  picture.ondblclick = () => send("home");

  const listening = new AbortController();
  const pressed = (event) => {
    if (!event.repeat && el.closest(".hm-editor")?.contains(event.target)) send("press");
  };
  for (const kind of ["pointerdown", "keydown"])
    document.addEventListener(kind, pressed, { capture: true, signal: listening.signal });
  return () => listening.abort();
}

export default { render };
