PYTHON ?= python3

.PHONY: library wheel test lint try-install bench

library:
	@$(MAKE) --silent -C ../cshim library

wheel:
	SKILLS_FS_VERSION=$(VERSION) $(PYTHON) packaging/backend.py ../build/release

test: library
	$(PYTHON) -W error -m unittest

lint:
	mypy
	ruff check .
	ruff format --check .
	shellcheck packaging/try-install

try-install:
	PYTHON=$(PYTHON) packaging/try-install

bench: library
	@$(PYTHON) bench.py
