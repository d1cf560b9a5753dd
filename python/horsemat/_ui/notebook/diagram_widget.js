// The diagram as a widget. It follows the text of _tools/diagram/diagram.js.
function render({ model, el }) {
  let diagram = null;
  const draw = () => {
    const [graph, view] = [model.get("graph"), diagram?.root === model.get("graph")?.nodes[0].path && diagram?.look()];
    diagram = graph && makeDiagram(graph, (node) => model.send({ node }));
    el.replaceChildren(...(diagram ? [diagram.element] : []));
    if (diagram) Object.assign(diagram, { view, root: graph.nodes[0].path }).show(model.get("picked"));
  };
  model.on("change:graph", draw);
  model.on("change:picked", () => diagram?.show(model.get("picked")));
  draw();
}

export default { render };
