package bert

// WriteProbe writes a tiny graph into dir that takes a model's inputs and
// multiplies matrices. A device that runs it can run a model.
func WriteProbe(dir string) error {
	g := &graph{}
	x := g.addOp("Unsqueeze", g.toFloat(g.addTokenInput("input_ids")), g.addInts(2))
	x = g.addOp("Softmax", g.addOp("MatMul", x, g.addFloats([]float32{1, 2}, 1, 2)))
	g.addOutput("last_hidden_state", x, newDynamicDimension("batch"), newDynamicDimension("tokens"),
		newFixedDimension(2))
	return g.save(dir)
}
