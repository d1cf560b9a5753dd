// The preview image. Dragging or the arrow keys orbit the camera, and the wheel zooms once the image has the focus.
const { document, Image } = globalThis;

// The arguments of ViewState.move for each key.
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
  const image = Object.assign(new Image(), { className: "hm-preview", tabIndex: 0, draggable: false });
  image.alt = image.title = "Drag to orbit, click and scroll to zoom, double-click to reset";
  el.append(image);

  const show = () => {
    URL.revokeObjectURL(image.src);
    image.src = URL.createObjectURL(new Blob([model.get("png")], { type: "image/png" }));
  };
  model.on("change:png", show);
  show();

  image.onpointerdown = (event) => image.setPointerCapture(event.pointerId);
  image.onpointermove = (event) => {
    if (image.hasPointerCapture(event.pointerId)) {
      send("move", event.movementX / image.width, event.movementY / image.width, 0);
    }
  };
  image.onwheel = (event) => {
    if (document.activeElement !== image) return; // let the notebook scroll
    event.preventDefault();
    send("move", 0, 0, -Math.sign(event.deltaY));
  };
  image.onkeydown = (event) => {
    if (!(event.key in KEYS)) return;
    event.preventDefault();
    event.stopPropagation();
    send("move", ...KEYS[event.key]);
  };
  image.ondblclick = () => send("home");

  // Each click or key press in the editor starts a new undo step.
  const listeners = new AbortController();
  const onPress = (event) => {
    if (!event.repeat && el.closest(".hm-editor")?.contains(event.target)) send("press");
  };
  for (const kind of ["pointerdown", "keydown"]) {
    document.addEventListener(kind, onPress, { capture: true, signal: listeners.signal });
  }
  return () => listeners.abort();
}

export default { render };
