package explain

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"vscuda/vsgen/base/bom"
)

// symbol is the name that a linker could not resolve.
type symbol struct {
	name      string // with its scope; without decoration, template arguments or parameters
	signature string // as the linker shows it
	cxx       bool   // it has C++ linkage
}

var (
	gnuSymbol       = regexp.MustCompile("(?:undefined references? to|undefined symbol:|hidden symbol|multiple definition of) [`'\u2018]?([^'\u2019`@]+)")
	linkerText      = regexp.MustCompile(`LNK20(?:01|05|19)\s*:?\s*(.*)`)
	linkerToken     = regexp.MustCompile(`["\x{201c}]([^"\x{201d}]+)["\x{201d}]|[^\s,"\x{201c}\x{ff0c}(]+`)
	functionName    = regexp.MustCompile(`([\w~:]+)(?:\[abi:\w+\])?\(|([\w:]+)$`)
	msvcDecoration  = regexp.MustCompile(`^\W*?(?:__imp_)?\?(\w+(?:@\w+)*)@@`)
	operatorName    = regexp.MustCompile(`\boperator\b[^(]*(?:\(\))?\(`)
	innermostAngles = regexp.MustCompile(`<[^<>]*>`)
	stdcallOrImport = regexp.MustCompile(`^(?:__imp_)?_?(\w+)@\d+$|^__imp_(\w+)$`)
)

// linkerProse is every ASCII word that comes before the symbol in one of link.exe's languages.
var linkerProse = strings.Fields(`unresolved external symbol verweis auf nicht externes symbole externe non riferimento al
	simbolo esterno risolto externo sin resolver resolvido indefinido nierozpoznany na odkaz sembol`)

func withoutTemplateArguments(name string) string {
	const maxDepth = 32
	for depth := 0; depth < maxDepth && innermostAngles.MatchString(name); depth++ {
		name = innermostAngles.ReplaceAllString(name, "")
	}
	return name
}

func unresolvedSymbol(text string) symbol {
	signature := ""
	if gnu := gnuSymbol.FindStringSubmatch(text); gnu != nil {
		signature = gnu[1]
	} else if rest := linkerText.FindStringSubmatch(text); rest != nil {
		for _, token := range linkerToken.FindAllStringSubmatch(rest[1], 12) {
			if token[1] != "" || bom.IsASCII(token[0]) && !slices.Contains(linkerProse, strings.ToLower(token[0])) {
				signature = strings.Trim(token[0], "\"\u201c\u201d.")
				break
			}
		}
	}
	if decorated := msvcDecoration.FindStringSubmatch(signature); decorated != nil {
		names := strings.Split(decorated[1], "@")
		slices.Reverse(names)
		return symbol{strings.Join(names, "::"), signature, true}
	}
	if strings.HasPrefix(signature, "_Z") {
		return symbol{demangle(signature), signature, true}
	}
	s := symbol{signature: signature, cxx: strings.ContainsAny(signature, "(: ")}
	plain := strings.ReplaceAll(signature, "__declspec(dllimport)", "")
	plain = withoutTemplateArguments(operatorName.ReplaceAllString(plain, "operator("))
	if parts := stdcallOrImport.FindStringSubmatch(plain); parts != nil {
		s.name = parts[1] + parts[2]
	} else if parts := functionName.FindStringSubmatch(plain); parts != nil {
		s.name = parts[1] + parts[2]
	}
	return s
}

func lacksSymbol(text string) bool {
	return strings.Contains(text, "LNK20") && linkerText.MatchString(text) && unresolvedSymbol(text).signature == ""
}

var mangledName = regexp.MustCompile(`^_Z(N[KVr]*)?L?(\d.*)`)

// demangle gives the scope and name in an Itanium symbol, which device code has on every system.
func demangle(mangled string) string {
	parts := mangledName.FindStringSubmatch(mangled)
	if parts == nil {
		return mangled
	}
	var names []string
	for rest := parts[2]; len(names) == 0 || parts[1] != ""; {
		name := strings.TrimLeft(rest, "0123456789")
		length, err := strconv.Atoi(rest[:len(rest)-len(name)])
		if err != nil || length > len(name) {
			break
		}
		names, rest = append(names, name[:length]), name[length:]
	}
	if len(names) == 0 {
		return mangled
	}
	return strings.Join(names, "::")
}
