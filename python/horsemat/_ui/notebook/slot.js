// A texture's thumbnail, which uploads the files that are chosen or dropped on it, in the order of their names.
const { document } = globalThis;
const CHUNK_BYTES = 2 << 20;

function render({ model, el }) {
  const input = Object.assign(document.createElement("input"), {
    type: "file",
    multiple: true,
    hidden: true,
  });
  const slot = Object.assign(document.createElement("button"), { className: "hm-slot" });
  el.append(slot, input);

  let url = "";
  const show = () => {
    const png = model.get("png");
    URL.revokeObjectURL(url);
    url = png.byteLength ? URL.createObjectURL(new Blob([png], { type: "image/png" })) : "";
    slot.style.backgroundImage = url && `url(${url})`;
    slot.textContent = url ? "" : "+";
    slot.title = slot.ariaLabel = model.get("label");
  };
  model.on("change", show);
  show();

  const upload = async (files) => {
    if (!files.length) return;
    files = [...files].sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
    for (const bytes of await Promise.all(files.map((file) => file.arrayBuffer()))) {
      model.send("file");
      for (let at = 0; at < bytes.byteLength; at += CHUNK_BYTES) {
        model.send("piece", undefined, [bytes.slice(at, at + CHUNK_BYTES)]);
      }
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
