package main

// mutationKind is an operator and the lines that it applies to.
type mutationKind struct {
	name       string
	weight     int
	mutate     operator
	isEligible func(project, commitRange, sourceLine) bool
	isLint     bool // whether a lint check must detect the mutation
}

var guiltyKinds = []mutationKind{
	{name: "operator", weight: 12, mutate: changeOperator, isEligible: isAddedSource},
	{name: "boundary", weight: 9, mutate: shiftBoundary, isEligible: isAddedSource},
	{name: "constant", weight: 10, mutate: changeConstant, isEligible: isAddedSource},
	{name: "string", weight: 9, mutate: changeString, isEligible: isAddedSource},
	{name: "negation", weight: 11, mutate: negateCondition, isEligible: isAddedSource},
	{name: "identifier", weight: 7, mutate: confuseIdentifier, isEligible: isAddedSource},
	{name: "typo", weight: 3, mutate: misspellIdentifier, isEligible: isAddedCode},
	{name: "swapped-arguments", weight: 5, mutate: swapArguments, isEligible: isAddedSource},
	{name: "dropped-argument", weight: 4, mutate: dropArgument, isEligible: isAddedSource},
	{name: "deletion", weight: 7, mutate: deleteLine, isEligible: isDeletableSource},
	{name: "expected-value", weight: 6, mutate: changeLiteral, isEligible: isAddedTest},
	{name: "syntax", weight: 2, mutate: breakSyntax, isEligible: isAddedCode},
	{name: "format", weight: 2, mutate: breakFormatting, isEligible: isAddedCode, isLint: true},
	{name: "lint", weight: 4, mutate: violateLintRule, isEligible: isAddedSource, isLint: true},
	{name: "configuration", weight: 3, mutate: changeSetting, isEligible: isConfiguration},
	{name: "dependency", weight: 3, mutate: raiseVersion, isEligible: isDependency},
}

var innocentKinds = []mutationKind{
	{name: "outside-diff", weight: 2, mutate: combineOperators(changeOperator, shiftBoundary, negateCondition), isEligible: isOutsideSource},
	{name: "outside-diff", weight: 1, mutate: changeLiteral, isEligible: isOutsideCode},
}

func isAddedSource(p project, r commitRange, line sourceLine) bool {
	return r.isAdded(line) && p.isSource(line.file.path)
}

func isAddedTest(p project, r commitRange, line sourceLine) bool {
	return r.isAdded(line) && p.isTest(line.file.path)
}

func isAddedCode(p project, r commitRange, line sourceLine) bool {
	return isAddedSource(p, r, line) || isAddedTest(p, r, line)
}

func isDeletableSource(p project, r commitRange, line sourceLine) bool {
	return r.isDeletable(line) && p.isSource(line.file.path)
}

func isOutsideSource(p project, r commitRange, line sourceLine) bool {
	return r.isOutside(line) && p.isSource(line.file.path)
}

func isOutsideCode(p project, r commitRange, line sourceLine) bool {
	return r.isOutside(line) && p.isCode(line.file.path)
}

func isConfiguration(p project, _ commitRange, line sourceLine) bool {
	return p.Configuration.matchLine(line)
}

func isDependency(p project, _ commitRange, line sourceLine) bool {
	return p.Dependencies.matchLine(line)
}
