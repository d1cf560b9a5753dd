// A texture's thumbnail, which takes files that are chosen or dropped. Several go in the order of their names.
const PIECE = 2 << 20;

function render({ model, el }) {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true, hidden: true });
  const slot = Object.assign(document.createElement("button"), { className: "hm-slot" });
  el.append(slot, input);

  let address = "";
  const show = () => {
    const png = model.get("png");
    URL.revokeObjectURL(address);
    address = png.byteLength ? URL.createObjectURL(new Blob([png], { type: "image/png" })) : "";
    slot.style.backgroundImage = address && `url(${address})`;
    slot.textContent = address ? "" : "+";
    slot.title = slot.ariaLabel = model.get("label");
  };
  model.on("change", show);
  show();

  const upload = async (files) => {
    if (!files.length) return;
    files = [...files].sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
    for (const bytes of await Promise.all(files.map((file) => file.arrayBuffer()))) {
      model.send("file");
      for (let at = 0; at < bytes.byteLength; at += PIECE) model.send("piece", undefined, [bytes.slice(at, at + PIECE)]);
    }
    model.send("done");
    input.value = "";
  };
  slot.onclick = () => input.click();
  input.onchange = () => upload(input.files);
  slot.ondragover = slot.ondrop = (event) => {
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") upload(event.dataTransfer.files);
  };
}

export default { render };
