package githubapi

var (
	Call         = call[any]
	ListIntPages = listPages[[]int]
)
