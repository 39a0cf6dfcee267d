package upgrade

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"vscuda/vsgen/base/finding"
	"vscuda/vsgen/model/cuda"
	"vscuda/vsgen/model/project"
	"vscuda/vsgen/toolchain"
	"vscuda/vsgen/vs/vcxproj"
)

// PreferredToolkit is the toolkit that a project's CudaToolkitCustomDir names, by its folder or by
// a variable such as CUDA_PATH_V12_8. It is zero if there is none.
func PreferredToolkit(p *vcxproj.Project) cuda.Version {
	for _, c := range p.Configs {
		for _, name := range vcxproj.ToolkitProperties {
			folder := c.Property(name).String()
			if toolkit, found := toolchain.ToolkitAt(folder); found {
				return toolkit.Version
			}
			if match := anyVersion.FindStringSubmatch(folder); match != nil {
				version, _ := cuda.ParseVersion(match[1])
				return version
			}
		}
	}
	return cuda.Version{}
}

// keepPreferences gives each project on vscuda's rules the installed toolkit that it prefers.
// With --cuda, such a project prefers that one from now on.
func (j *job) keepPreferences(ctx context.Context, withRules []*member) (err error) {
	targets := map[cuda.Version]target{j.target.Version: j.target}
	for _, m := range withRules {
		version := PreferredToolkit(m.Project)
		hasPreference := !version.IsZero() && m.before.Family == project.OwnRules
		switch {
		case !j.Toolkit.IsZero():
			m.target.preferred = m.family == project.OwnRules && (hasPreference || version == j.Toolkit || j.target.notDefault)
		case hasPreference && (len(j.Machine.ToolkitsOf(version)) > 0 || j.target.assumed): // A guess overrules nothing.
			if _, known := targets[version]; !known {
				if targets[version], err = j.targetFor(ctx, version); err != nil {
					return err
				}
			}
			m.target = targets[version]
			m.target.preferred = true
		}
	}
	// The projects without rules follow where all others agree.
	if len(withRules) > 0 && !slices.ContainsFunc(withRules, func(m *member) bool {
		return !m.target.preferred || m.target.Version != withRules[0].target.Version
	}) {
		j.target = withRules[0].target
		for _, m := range j.members {
			m.target = j.target
		}
	}
	// A shared sheet is edited for the first project that imports it, and a preference is the user's word.
	slices.SortStableFunc(j.members, func(a, b *member) int { return cmp.Compare(preferredFirst(a), preferredFirst(b)) })
	return nil
}

func preferredFirst(m *member) int {
	if m.target.preferred {
		return 0
	}
	return 1
}

// preferToolkit makes a project on vscuda's rules ask for the toolkit of --cuda.
func (m *member) preferToolkit() error {
	if !m.target.preferred || PreferredToolkit(m.Project) == m.target.Version {
		return nil
	}
	variable, replaced := "$("+m.target.Version.PathVariable()+")", false
	note := finding.Notef(codePath, "the project now prefers CUDA %s where that is installed", m.target.Version)
	for _, c := range m.Configs {
		for _, name := range vcxproj.ToolkitProperties {
			if e := c.Property(name).Origin; e != nil && strings.TrimSpace(e.Text()) != "" {
				e.SetText(variable)
				m.note(e, note)
				replaced = true
			}
		}
	}
	if replaced {
		return m.Reload()
	}
	m.note(m.Doc.Root, note)
	return m.SetGlobal(vcxproj.ToolkitDir, variable)
}
