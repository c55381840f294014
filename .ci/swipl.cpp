// swipl, to be linked with a sanitizer. Preloading the sanitizer into the stock program would also
// load it into Graphviz, Chromium and whatever else the tests start.

#include <SWI-Prolog.h>

int main(int argc, char** argv) {
  if (!PL_initialise(argc, argv)) PL_halt(1);
  // PL_halt() returns if another thread is already halting, and that one sets the exit status.
  for (;;) PL_halt(PL_toplevel() ? 0 : 1);
}
