# The dashboards' generator is a Go module of its own, which ./... at the top does not reach.
LINT_TARGETS += lint-dashboards
SYSTEM_TEST_NEEDS += test-alerts

PROMTOOL := build/prometheus/usr/bin/promtool

.PHONY: prometheus alerts dashboards lint-dashboards test-alerts

## prometheus: scrape the deployed devices, and answer on 127.0.0.1:9090; the data goes to build/
prometheus: build/prometheus/.done
	build/prometheus/usr/bin/prometheus --config.file deploy/prometheus/prometheus.yml \
	  --storage.tsdb.path build/prometheus-data --web.listen-address 127.0.0.1:9090 --log.level warn

## alerts: what that Prometheus is alerting on
alerts:
	@$(NEED) curl=curl jq=jq
	@answer=$$(curl -sSf --noproxy '*' http://127.0.0.1:9090/api/v1/alerts) && printf %s "$$answer" | \
	  jq -r '.data.alerts | if . == [] then "No alerts." else .[] | "\(.state)  \(.labels.alertname)  \(.annotations.summary)" end'

## dashboards: write deploy/grafana/dashboards again
dashboards: toolchain
	cd deploy/grafana && go run .

# The module's tests fail when the committed JSON is stale.
lint-dashboards: toolchain
	cd deploy/grafana && go vet ./... && go test ./... && ../../internal/scripts/golangci-lint.sh run ./...

## test-alerts: check Prometheus's configuration, and test its rules
test-alerts: build/prometheus/.done
	$(PROMTOOL) check config --lint-fatal deploy/prometheus/prometheus.yml
	$(PROMTOOL) test rules deploy/prometheus/rules_test.yml
