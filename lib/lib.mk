# libwatchlock. `make lib` and `make install-lib` need only hiredis, and OpenSSL for rediss://.

LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
OBJCOPY ?= objcopy
# TLS=no leaves OpenSSL out even where it is installed.
ifndef TLS
TLS := $(shell $(PKG_CONFIG) --exists openssl && echo yes || echo no)
endif

LIB_PACKAGES := hiredis $(if $(filter yes,$(TLS)),openssl)
LIB_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --silence-errors --cflags \
	$(LIB_PACKAGES))) $(if $(filter yes,$(TLS)),-DWL_WITH_TLS)
LIB_LIBS = $(shell $(PKG_CONFIG) --libs $(LIB_PACKAGES))

# The number after .so changes when a program built for the old one would break.
LIB_SONAME := libwatchlock.so.0
LIB_SHARED := libwatchlock.so.$(VERSION)
LIB_EXAMPLES := $(BUILD)/hold $(BUILD)/fenced-write

.PHONY: lib install-lib uninstall-lib install uninstall

all: lib $(LIB_EXAMPLES)
install: install-lib
uninstall: uninstall-lib

lib: $(BUILD)/libwatchlock.a $(BUILD)/$(LIB_SHARED)

# One object, so that the names which its files share are hidden from the user's linker too.
$(BUILD)/libwatchlock.a: $(LIB_OBJECTS)
	$(CC) -r -nostdlib -o $(BUILD)/obj/watchlock.o $^
	$(OBJCOPY) --localize-hidden $(BUILD)/obj/watchlock.o
	@rm -f $@
	$(AR) rcs $@ $(BUILD)/obj/watchlock.o

# nodelete: threads that end after dlclose still run the library's destructor.
$(BUILD)/$(LIB_SHARED): $(LIB_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -shared -Wl,-soname,$(LIB_SONAME) -Wl,-z,nodelete \
		-o $@ $^ $(LIB_LIBS)
	ln -sf $(LIB_SHARED) $(BUILD)/$(LIB_SONAME)
	ln -sf $(LIB_SONAME) $(BUILD)/libwatchlock.so

# The examples include <watchlock.h>, as users' programs do.
LIB_CFLAGS += -Ilib
$(LIB_EXAMPLES): $(BUILD)/%: $(BUILD)/obj/lib/examples/%.o $(BUILD)/libwatchlock.a
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ $(LIB_LIBS)

install-lib: lib
	install -d "$(DESTDIR)$(LIBDIR)/pkgconfig" "$(DESTDIR)$(INCLUDEDIR)"
	install -m 644 lib/watchlock.h "$(DESTDIR)$(INCLUDEDIR)"
	install -m 644 $(BUILD)/libwatchlock.a "$(DESTDIR)$(LIBDIR)"
	install -m 755 $(BUILD)/$(LIB_SHARED) "$(DESTDIR)$(LIBDIR)"
	ln -sf $(LIB_SHARED) "$(DESTDIR)$(LIBDIR)/$(LIB_SONAME)"
	ln -sf $(LIB_SONAME) "$(DESTDIR)$(LIBDIR)/libwatchlock.so"
	{ printf '%s\n' "prefix=$(PREFIX)" "libdir=$(LIBDIR)" "includedir=$(INCLUDEDIR)" | \
		sed 's/ /\\ /g'; \
	  sed 's/@VERSION@/$(VERSION)/; s/@PACKAGES@/$(LIB_PACKAGES)/' lib/watchlock.pc.in; \
	} > "$(DESTDIR)$(LIBDIR)/pkgconfig/watchlock.pc"
	chmod 644 "$(DESTDIR)$(LIBDIR)/pkgconfig/watchlock.pc"

uninstall-lib:
	rm -f "$(DESTDIR)$(INCLUDEDIR)/watchlock.h" "$(DESTDIR)$(LIBDIR)/pkgconfig/watchlock.pc" \
		$(foreach file,libwatchlock.a libwatchlock.so $(LIB_SONAME) $(LIB_SHARED),\
		"$(DESTDIR)$(LIBDIR)/$(file)")
