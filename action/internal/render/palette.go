package render

// A Palette is true where text may have color.
type Palette bool

// A Color is a terminal's code for one.
type Color string

// The colors, which follow the terminal's own theme.
const (
	Plain  Color = ""
	Bold   Color = "1"
	Faint  Color = "2"
	Red    Color = "31"
	Green  Color = "32"
	Yellow Color = "33"
)

// Colorize makes text sanitized, since two harmless parts can join into a command, and then colors it.
func (p Palette) Colorize(color Color, text string) string {
	text = Sanitize(text)
	if !p || color == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(color) + "m" + text + "\x1b[0m"
}
