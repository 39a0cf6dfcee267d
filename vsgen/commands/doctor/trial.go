package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"vscuda/vsgen/base/cache"
	"vscuda/vsgen/base/finding"
	"vscuda/vsgen/base/plan"
	"vscuda/vsgen/build"
	"vscuda/vsgen/commands/newproject"
	"vscuda/vsgen/commands/verify"
	"vscuda/vsgen/toolchain"
	"vscuda/vsgen/vs/vcxproj"
)

// The outcomes of a trial: those of verify, or that there was none.
const (
	Passed                  = verify.Passed
	Failed                  = verify.Failed
	NotRun                  = verify.NotRun
	NotTried verify.Outcome = "not tried"
)

const codeTrialHangs finding.Code = "VSC4301"

// trialLimit is far above the seconds that a trial takes.
const trialLimit = 5 * time.Minute

// Trial is how a new project fared, made and verified as a user's would be.
type Trial struct {
	Outcome  verify.Outcome    `json:"outcome"`
	With     string            `json:"with,omitempty"` // the toolkit and compiler
	GPU      string            `json:"gpu,omitempty"`  // that it ran on
	Findings []finding.Finding `json:"findings"`       // why it failed
}

func (m *machine) try(ctx context.Context, choice toolchain.Choice) Trial {
	trial := Trial{Outcome: Failed, With: choice.Toolkit.String(), Findings: []finding.Finding{}}
	if m.Windows {
		trial.With += fmt.Sprintf(" and MSVC %s of %s", choice.Compiler.Version, choice.Studio.Name)
	}
	ctx, cancel := context.WithTimeout(ctx, trialLimit)
	defer cancel()
	report, err := m.verifyNewProject(ctx, choice)
	if errors.Is(err, context.DeadlineExceeded) {
		err = finding.Errorf(codeTrialHangs, "the build did not end within %v", trialLimit).
			Then("Run `vscuda new` and `vscuda build --verbose` to see where it stops.")
	}
	if err != nil {
		trial.Findings = finding.From(err)
		return trial
	}
	trial.Outcome = report.Outcome
	for _, result := range report.Results {
		for _, f := range result.Findings {
			if result.Outcome == Failed && f.Severity == finding.Error {
				trial.Findings = append(trial.Findings, f.At("", 0)) // Its files are gone.
			}
		}
	}
	if trial.Outcome == Passed && len(m.Driver.GPUs) > 0 {
		trial.GPU = m.Driver.GPUs[0].String()
	}
	return trial
}

func (m *machine) verifyNewProject(ctx context.Context, choice toolchain.Choice) (verify.Report, error) {
	dir, err := cache.Scratch()
	if err != nil {
		return verify.Report{}, err
	}
	defer os.RemoveAll(dir)

	only := toolchain.Machine{Toolkits: []toolchain.Toolkit{choice.Toolkit}, Driver: m.Driver}
	if m.Windows {
		only.Studios = []toolchain.Studio{choice.Studio}
	}
	var p plan.Plan
	made, err := newproject.New(&p, newproject.Options{Name: "trial", Dir: dir, Machine: only})
	if err == nil {
		err = p.Apply(filepath.Join(dir, "undo.json")) // The user's own undo record stays.
	}
	if err != nil {
		return verify.Report{}, err
	}
	return verify.Run(ctx, made.Solution, verify.Options{Build: build.Options{
		Year:       choice.Studio.Year,
		Properties: []build.Property{{Name: vcxproj.ToolkitDir, Value: choice.Toolkit.Root}},
	}})
}

// PrintVerdict writes the trial's outcome and the next step.
func (r Report) PrintVerdict(w io.Writer) {
	fmt.Fprintln(w)
	switch t := r.Trial; t.Outcome {
	case Passed:
		fmt.Fprintf(w, "Trial: passed. A new project was built with %s, and its kernel gave the right result on %s.\n", t.With, t.GPU)
	case NotRun:
		fmt.Fprintf(w, "Trial: built, not run. A new project was built with %s; there is no GPU to run it on.\n", t.With)
	case Failed:
		fmt.Fprintf(w, "Trial: failed. A new project does not work with %s.\n", t.With)
	default:
		fmt.Fprintln(w, "Trial: not tried. Nothing was built.")
	}
	printFindings(w, r.Trial.Findings)
	fmt.Fprintln(w, "Next:", r.Next)
}
