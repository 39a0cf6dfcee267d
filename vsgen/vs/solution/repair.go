package solution

import (
	"regexp"
	"slices"
	"strings"

	"vscuda/vsgen/base/bom"
	"vscuda/vsgen/base/finding"
	"vscuda/vsgen/base/fspath"
	"vscuda/vsgen/base/plan"
)

// refuseOtherCodePage fails for a solution from a Windows of another language, whose
// projects would be taken for missing.
func (s *sln) refuseOtherCodePage(p *plan.Plan) error {
	var disk fspath.Locator
	for i, entry := range s.entries {
		if _, found := disk.Locate(s.Projects[i].Path); !bom.IsASCII(entry.listed) && !found && !p.Exists(s.Projects[i].Path) {
			return finding.Errorf(codeCodePage, "the solution's encoding is not UTF-8 but a code page such as GBK or Shift-JIS, and read as %v it names %s, which is not there",
				systemCodePage(), entry.listed).At(s.Path, entry.line+1).
				Then("Open the solution in a text editor with its own encoding, save it as UTF-8 with a signature (BOM), and run the command again.")
		}
	}
	return nil
}

// Repair fixes what Visual Studio tolerates in a .sln and MSBuild refuses, and reports it to the plan.
func Repair(p *plan.Plan, path string) error {
	if isXML(path) {
		return nil
	}
	return edit(p, path, func(doc document) error {
		s := doc.(*sln)
		p.Report(slices.Concat(s.repairLineEnds(), s.removeDanglingGUIDs())...)
		return nil
	})
}

// repairLineEnds brings the header into the first two lines, where MSBuild looks for it.
func (s *sln) repairLineEnds() (notes []finding.Finding) {
	for i, line := range s.raw {
		if strings.HasSuffix(line, "\r\r\n") {
			s.raw[i] = strings.TrimRight(line, "\r\n") + "\r\n"
			notes = []finding.Finding{finding.Notef(codeRepaired, "changed the line ends from CR CR LF to CR LF: MSBuild would stop with MSB5010").At(s.Path, 0)}
		}
	}
	if s.header > 1 {
		clear(s.raw[1:s.header])
		notes = append(notes, finding.Notef(codeRepaired, "removed empty lines before the header: MSBuild would stop with MSB5010").At(s.Path, 0))
	}
	return notes
}

var guidPair = regexp.MustCompile(`^(\{[^}]*\})\s*=\s*(\{[^}]*\})$`)

// removeDanglingGUIDs removes the dependencies on projects that are not listed, and their places in solution folders.
func (s *sln) removeDanglingGUIDs() (notes []finding.Finding) {
	listed := map[string]bool{}
	for i := range s.raw {
		if match := projectPattern.FindStringSubmatch(s.text(i)); match != nil {
			listed[strings.ToUpper(strings.TrimSpace(match[4]))] = true
		}
	}
	section := ""
	for i := range s.raw {
		line := s.text(i)
		if _, name, starts := strings.Cut(line, "Section("); starts {
			section, _, _ = strings.Cut(name, ")")
		}
		if pair := guidPair.FindStringSubmatch(strings.ToUpper(line)); pair != nil && (section == "ProjectDependencies" || section == "NestedProjects") {
			if gone := slices.IndexFunc(pair[1:], func(guid string) bool { return !listed[guid] }); gone >= 0 {
				s.remove(i)
				notes = append(notes, finding.Notef(codeRepaired, "removed %s from %s: the solution lists no such project, and MSBuild would stop", pair[1+gone], section).At(s.Path, i+1))
			}
		}
	}
	return notes
}
