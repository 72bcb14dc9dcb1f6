# `make drivers` builds one program for each library, as $(BUILD)/drivers/NAME. It needs Java 17,
# Maven, Python 3.11, Go and Node.js 20, and downloads the libraries at their pinned versions.

DRIVER_SOURCE := scenarios/drivers
DRIVER_BUILD := $(abspath $(BUILD))/drivers
# 3.43.0 stops renewing a lock after one error, and 3.44.0 is the release that fixed it.
DRIVERS := redisson redisson-3.43.0 redisson-3.44.0 spring-tutorial spring-registry redis-py \
	redsync redis-semaphore
REDISSON_VERSION := $(shell sed -n 's|.*<redisson.version>\(.*\)<.*|\1|p' \
	$(DRIVER_SOURCE)/java/redisson/pom.xml)

.PHONY: drivers toolchains lint-drivers lint-java lint-python lint-go lint-node

drivers: toolchains $(addprefix $(BUILD)/drivers/,$(DRIVERS))
test-interop: drivers
lint-drivers: toolchains lint-java lint-python lint-go lint-node

# Names all that is missing at once, before anything is downloaded.
missing_tools = $(strip $(foreach tool,javac mvn python3 go node npm,\
	$(if $(shell command -v $(tool)),,$(tool))))
toolchains:
	$(if $(missing_tools),$(error The drivers need $(missing_tools); see docs/drivers.md),@:)

# Writes $@ as a script that runs a command.
launcher = printf '\#!/bin/sh\nexec %s\n' '$(1)' >$@ && chmod +x $@

# Java. A scenario starts many short-lived JVMs, so they get the quick compiler and no GC threads.

JAVA := java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xmx128m
MAVEN := mvn --batch-mode --no-transfer-progress --file $(DRIVER_SOURCE)/java \
	-Dout="$(DRIVER_BUILD)/java"
java_sources = $(DRIVER_SOURCE)/java/pom.xml \
	$(wildcard $(foreach module,protocol $(1),\
		$(addprefix $(DRIVER_SOURCE)/java/$(module)/,pom.xml src/locksim/*.java)))
java_launcher = $(call launcher,$(JAVA) -cp "$(abspath $<)" locksim.$(1))

# The Maven runs share the protocol module's folder, so under `make -j` they take turns.
MAVEN_PACKAGE = mkdir -p $(@D) && flock $(BUILD)/drivers/java $(MAVEN) --quiet package --also-make

$(BUILD)/drivers/java/redisson-%/driver.jar: $(call java_sources,redisson)
	$(MAVEN_PACKAGE) --projects redisson -Dredisson.version=$*
	@touch $@

$(BUILD)/drivers/java/spring/driver.jar: $(call java_sources,spring)
	$(MAVEN_PACKAGE) --projects spring
	@touch $@

$(BUILD)/drivers/redisson: $(BUILD)/drivers/java/redisson-$(REDISSON_VERSION)/driver.jar
	$(call java_launcher,RedissonDriver)

$(BUILD)/drivers/redisson-%: $(BUILD)/drivers/java/redisson-%/driver.jar
	$(call java_launcher,RedissonDriver)

$(BUILD)/drivers/spring-tutorial: $(BUILD)/drivers/java/spring/driver.jar
	$(call java_launcher,TutorialDriver)

$(BUILD)/drivers/spring-registry: $(BUILD)/drivers/java/spring/driver.jar
	$(call java_launcher,RegistryDriver)

lint-java:
	$(MAVEN) compile checkstyle:check

# Python

VENV := $(DRIVER_BUILD)/python

$(BUILD)/drivers/redis-py: $(DRIVER_SOURCE)/redis-py/requirements.txt
	python3 -m venv "$(VENV)"
	"$(VENV)/bin/pip" install --quiet --disable-pip-version-check --requirement $<
	$(call launcher,"$(VENV)/bin/python" "$(abspath $(<D))/driver.py")

lint-python: $(BUILD)/drivers/redis-py
	"$(VENV)/bin/pip" install --quiet --disable-pip-version-check \
		--requirement $(DRIVER_SOURCE)/redis-py/requirements-lint.txt
	"$(VENV)/bin/ruff" check --no-cache $(DRIVER_SOURCE)/redis-py
	"$(VENV)/bin/ruff" format --no-cache --diff $(DRIVER_SOURCE)/redis-py
	"$(VENV)/bin/mypy" --strict --cache-dir "$(VENV)/mypy-cache" $(DRIVER_SOURCE)/redis-py

# Go

$(BUILD)/drivers/redsync: $(wildcard $(DRIVER_SOURCE)/redsync/*)
	go build -C $(DRIVER_SOURCE)/redsync -o "$(abspath $@)"

lint-go:
	go vet -C $(DRIVER_SOURCE)/redsync
	! gofmt -d $(DRIVER_SOURCE)/redsync | grep .

# Node.js finds packages beside the program, so the sources are copied to the build folder.

NODE_BUILD := $(DRIVER_BUILD)/node

$(BUILD)/drivers/redis-semaphore: $(wildcard $(DRIVER_SOURCE)/redis-semaphore/*)
	mkdir -p "$(NODE_BUILD)"
	cp $^ "$(NODE_BUILD)"
	cd "$(NODE_BUILD)" && npm ci --no-audit --no-fund --loglevel=error && npx tsc
	$(call launcher,node "$(NODE_BUILD)/driver.js")

lint-node: $(BUILD)/drivers/redis-semaphore
	cd "$(NODE_BUILD)" && npx eslint --max-warnings 0 driver.ts
