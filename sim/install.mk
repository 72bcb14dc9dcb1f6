# `make install`, `make uninstall` and `make dist`. The executable finds its files beside itself, so
# they all go into one folder, which bin/locksim links into. The installed tree can be moved.

PROGRAM_DIR = $(DESTDIR)$(PREFIX)/lib/locksim
SHARE_DIR = $(DESTDIR)$(PREFIX)/share
LITTER := $(addprefix --exclude=,node_modules locksim-out __pycache__ .git '*~' '*.swp')
DIST_NAME := locksim-$(VERSION)

# What locksim itself prints, and where under share/ each belongs.
PRINTED := man1 bash zsh fish schema
man1_command := man
man1_file := man/man1/locksim.1
bash_command := completion bash
bash_file := bash-completion/completions/locksim
zsh_command := completion zsh
zsh_file := zsh/site-functions/_locksim
fish_command := completion fish
fish_file := fish/vendor_completions.d/locksim.fish
schema_command := schema
schema_file := locksim/scenario.schema.json

# Copies the files $(2) of the folder $(1) into a fresh folder $(3), readable whatever the umask.
define install_tree
rm -rf "$(3)"
install -d "$(3)"
tar -C $(1) $(LITTER) --mode=u+rw,go=rX -chf - $(2) | tar -C "$(3)" --no-same-owner -xpmf -
endef

define install_printed
install -d "$(SHARE_DIR)/$(dir $($(1)_file))"
$(BUILD)/locksim $($(1)_command) > "$(SHARE_DIR)/$($(1)_file)"
chmod 644 "$(SHARE_DIR)/$($(1)_file)"

endef

.PHONY: install install-locksim uninstall uninstall-locksim dist

install: install-locksim
uninstall: uninstall-locksim

install-locksim: $(BUILD)/locksim
	install -d "$(PROGRAM_DIR)" "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 $(BUILD)/locksim "$(PROGRAM_DIR)"
	install -m 644 $(BUILD)/clock.so "$(PROGRAM_DIR)"
	$(call install_tree,scenarios,.,$(PROGRAM_DIR)/scenarios)
	$(call install_tree,reports/plots,.,$(PROGRAM_DIR)/plots)
	$(call install_tree,.,README.md docs,$(SHARE_DIR)/doc/locksim)
	ln -sf ../lib/locksim/locksim "$(DESTDIR)$(PREFIX)/bin/locksim"
	$(foreach name,$(PRINTED),$(call install_printed,$(name)))
	ln -sfn ../../lib/locksim/scenarios "$(SHARE_DIR)/locksim/scenarios"

uninstall-locksim:
	rm -rf "$(PROGRAM_DIR)" "$(SHARE_DIR)/doc/locksim" "$(SHARE_DIR)/locksim"
	rm -f "$(DESTDIR)$(PREFIX)/bin/locksim" \
		$(foreach name,$(PRINTED),"$(SHARE_DIR)/$($(name)_file)")

dist:
	@mkdir -p $(BUILD)
	tar $(LITTER) --sort=name --owner=0 --group=0 --numeric-owner --mode=u+rw,go=rX \
		--transform='s,^,$(DIST_NAME)/,S' -czf $(BUILD)/$(DIST_NAME).tar.gz \
		Makefile README.md lib sim reports scenarios tests docs \
		$(wildcard .ci .clang-* .gitignore .luacheckrc)
	@echo "Wrote $(BUILD)/$(DIST_NAME).tar.gz"
