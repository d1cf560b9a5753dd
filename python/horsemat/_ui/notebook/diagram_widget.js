// The diagram as a widget. This file is appended to _tools/diagram/diagram.js, which defines makeDiagram.
function render({ model, el }) {
  let diagram = null;
  let rootPath = null;
  const draw = () => {
    const graph = model.get("graph");
    const previous = diagram;
    // deno-lint-ignore no-undef
    diagram = graph && makeDiagram(graph, (node) => model.send({ node }));
    if (!diagram) {
      el.replaceChildren();
      return;
    }
    // A new version of the same graph keeps its zoom and scroll position.
    if (previous && rootPath === graph.nodes[0].path) diagram.initialView = previous.currentView();
    rootPath = graph.nodes[0].path;
    el.replaceChildren(diagram.element);
    diagram.show(model.get("picked"));
  };
  model.on("change:graph", draw);
  model.on("change:picked", () => diagram?.show(model.get("picked")));
  draw();
}

export default { render };
