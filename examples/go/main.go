// A verdict, a comparison, a typed error, a large e-value and an upload, through a generated client.
// See docs/clients.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	ev "example/evalverdict"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func runs(losses ...float64) (made []ev.Run) {
	for seed, loss := range losses {
		made = append(made, ev.Run{Metrics: map[string]interface{}{"seed": seed, "val_loss": loss}})
	}
	return made
}

func system(values ...float64) (made ev.Scores) {
	for index := range values {
		made.Scores = append(made.Scores, ev.Score{Float64: &values[index]})
	}
	return made
}

func main() {
	settings, ctx := ev.NewConfiguration(), context.Background()
	settings.Servers = ev.ServerConfigurations{{URL: "http://127.0.0.1:8000"}}
	if len(os.Args) > 1 {
		settings.Servers[0].URL = os.Args[1]
	}
	client := ev.NewAPIClient(settings)
	compare := func(request ev.ComparisonRequest) (*ev.Comparison, error) {
		comparison, _, err := client.ComparisonsAPI.CompareSystems(ctx).ComparisonRequest(request).Execute()
		return comparison, err
	}

	verdict, _, err := client.VerdictsAPI.JudgeRuns(ctx).VerdictRequest(ev.VerdictRequest{
		MetricSpec: ev.MetricSpec{Name: "val_loss", Direction: ev.DIRECTION_LOWER_IS_BETTER},
		Baseline:   runs(3.31, 3.28, 3.35),
		Candidate:  runs(3.19, 3.18, 3.21),
	}).Execute()
	check(err)
	fmt.Println(verdict.Verdict, verdict.NextStep.Action)

	before, after := system(1, 0, 0, 1, 0, 1, 0, 0, 1, 0, 0, 1), system(1, 1, 1, 1, 0, 1, 1, 1, 1, 1, 1, 1)
	comparison, err := compare(ev.ComparisonRequest{Baseline: before, Candidate: after})
	check(err)
	fmt.Printf("%s %.5f\n", comparison.Method, comparison.GetPValue())

	_, err = compare(ev.ComparisonRequest{Baseline: before, Candidate: system(1, 0)})
	var refused *ev.GenericOpenAPIError
	if errors.As(err, &refused) {
		problem := refused.Model().(ev.Problem)
		fmt.Println(problem.Status, problem.Code)
	}

	zeros, ones := make([]float64, 200), make([]float64, 200)
	for index := range ones {
		ones[index] = 1
	}
	comparison, err = compare(ev.ComparisonRequest{
		Baseline: system(zeros...), Candidate: system(ones...), Sequential: ev.PtrBool(true),
	})
	check(err)
	fmt.Printf("e-value %.1e\n", comparison.GetEValue())

	folder, err := os.MkdirTemp("", "runs")
	check(err)
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "runs.csv")
	table := "model,seed,loss\nold,1,3.31\nold,2,3.28\nold,3,3.35\nnew,1,3.19\nnew,2,3.18\nnew,3,3.21\n"
	check(os.WriteFile(path, []byte(table), 0o600))
	file, err := os.Open(path)
	check(err)
	verdict, _, err = client.FilesAPI.JudgeFiles(ctx).Files([]*os.File{file}).
		BaselineName("old").Direction(ev.DIRECTION_LOWER_IS_BETTER).Execute()
	check(err)
	fmt.Println(verdict.GetCandidateName(), verdict.Verdict)
}
