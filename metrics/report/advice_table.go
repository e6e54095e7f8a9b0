package report

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/metrics"
)

func adviceTables(b *bytes.Buffer, r *metrics.Results) {
	b.WriteString("\n")
	writeSentences(b, answer(r))
	if a := pasted(r); a != nil {
		fmt.Fprintf(b, "\nto paste, for %s\n", plain.Text(a.Engine))
		writeSentences(b, strings.Split(strings.TrimRight(a.Config, "\n"), "\n"))
	}
	fmt.Fprintf(b, "\nadvice: one setting for all conditions, ranked at %s\n", alarmRate(r.RankedAt))
	rows := [][]string{{"RANK", "ENGINE", "TARGET/H", "SETTING", "MISSED", "95% INTERVAL", "FALSE ALARMS/H", "VERDICT", "DELAY", "NEAR MISSES"}}
	for _, a := range r.AdviceAt(r.RankedAt) {
		rows = append(rows, adviceRows(r, a)...)
	}
	writeRows(b, filledColumns(rows))
	if len(r.Conditions) > 1 {
		conditionsTable(b, r)
	}
	confusionsTable(b, r)
	defaultsTable(b, r)
	b.WriteString("\n")
	writeSentences(b, caveats(r))
}

// adviceRows starts with the ranked target. Targets with the same answer share a row.
func adviceRows(r *metrics.Results, ranked metrics.Advice) (rows [][]string) {
	all := slices.DeleteFunc(slices.Clone(r.Advice), func(a metrics.Advice) bool { return a.Engine != ranked.Engine })
	var shown []metrics.Advice
	for _, a := range append([]metrics.Advice{ranked}, all...) {
		same := func(other metrics.Advice) bool { return other.Setting == a.Setting && assurance(other) == assurance(a) }
		if slices.ContainsFunc(shown, same) {
			continue
		}
		shown = append(shown, a)
		var targets []string
		for _, other := range all {
			if same(other) {
				targets = append(targets, fmt.Sprint(other.Target))
			}
		}
		rows = append(rows, slices.Concat([]string{"", "", strings.Join(targets, " ")}, forecastCells(a.Forecast), []string{assurance(a), "", ""}))
	}
	first := rows[0]
	if ranked.Rank > 0 {
		first[0] = fmt.Sprint(ranked.Rank)
	}
	first[1] = ranked.Engine
	first[len(first)-2], first[len(first)-1] = detailCells(r, ranked.Engine)
	return rows
}

// forecastCells are the setting, the miss rate, its interval, and the false alarms.
func forecastCells(f metrics.Forecast) []string {
	cells := []string{setting(f.Setting), "", "", alarmsUpTo(f.Worst().FalseAlarmsPerHour, f.FalseAlarmsUpper)}
	if f.MissRate != nil {
		cells[1] = percent(*f.MissRate)
		cells[2] = percentRange(*f.MissRateInterval)
	}
	return cells
}

// detailCells are those of the first condition.
func detailCells(r *metrics.Results, engine string) (delay, accepted string) {
	d := r.CurveOf(engine, r.Conditions[0].Name).Detail
	if d != nil && d.Setting != r.AdviceFor(engine).Setting {
		d = nil
	}
	if d != nil && d.Delay != nil {
		delay = seconds(d.Delay.Median)
	}
	if tooSlow(r, engine) > 0 {
		delay = strings.TrimSpace(delay + " (cannot keep up)")
	}
	if d != nil && d.NegativesAccepted != nil {
		accepted = percent(d.NegativesAccepted.Rate) + " accepted"
	}
	return delay, accepted
}

func conditionsTable(b *bytes.Buffer, r *metrics.Results) {
	if hasMisses(r) {
		b.WriteString("\nin each condition at that setting: missed, and false alarms per hour\n")
	} else {
		b.WriteString("\nin each condition at that setting: false alarms per hour\n")
	}
	rows := [][]string{{"ENGINE"}}
	for _, c := range r.Conditions {
		rows[0] = append(rows[0], c.Name)
	}
	for _, a := range r.AdviceAt(r.RankedAt) {
		row := []string{a.Engine}
		for _, c := range a.Conditions {
			cell := number(c.FalseAlarmsPerHour)
			if c.MissRate != nil {
				cell = percent(*c.MissRate) + ", " + cell
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	writeRows(b, filledColumns(rows))
}

func defaultsTable(b *bytes.Buffer, r *metrics.Results) {
	rows := [][]string{{"ENGINE", "SETTING", "MISSED", "95% INTERVAL", "FALSE ALARMS/H", "NEAR MISSES"}}
	for _, a := range r.AdviceAt(r.RankedAt) {
		if a.Default != nil {
			rows = append(rows, slices.Concat([]string{a.Engine}, forecastCells(*a.Default), []string{acceptedCell(r, a.Engine, a.Default.Setting)}))
		}
	}
	if len(rows) > 1 {
		b.WriteString("\nat each engine's default setting\n")
		writeRows(b, filledColumns(rows))
	}
}

// acceptedCell is the share of the near misses that woke an engine at a setting, in the first condition.
func acceptedCell(r *metrics.Results, engine string, setting float64) string {
	curve := r.CurveOf(engine, r.Conditions[0].Name)
	p, _ := curve.PointAt(setting)
	if p.NegativesAccepted == nil || curve.Detail == nil || curve.Detail.NegativesAccepted == nil {
		return ""
	}
	// An acoustic run may have heard fewer than the corpus has.
	heard := curve.Detail.NegativesAccepted.Total
	return percent(float64(*p.NegativesAccepted)/float64(heard)) + " accepted"
}
