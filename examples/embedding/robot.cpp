// A C++ program that embeds SWI-Prolog, supplies a tree's leaves, and ticks it from its own loop.
//
//     cmake -B build && cmake --build build && build/robot docking.pl

#define PROLOG_MODULE "robot"
#include <SWI-cpp2.h>

#include <array>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>

namespace {

/// Stands in for the hardware: a robot on a line.
class Robot {
 public:
  [[nodiscard]] int battery() const { return battery_; }

  /// Makes one step, and says whether the robot has arrived.
  bool drive_towards(int target) {
    position_ += static_cast<int>(target > position_) - static_cast<int>(target < position_);
    battery_ = position_ == 0 ? 100 : battery_ - 10;
    std::cout << "at " << position_ << " with " << battery_ << "%\n";
    return position_ == target;
  }

  static void brake() { std::cout << "braking\n"; }

 private:
  int position_ = 0;
  int battery_ = 40;
};

Robot robot;
const std::map<std::string, int> places{{"dock", 0}, {"shelf", 3}};

/// The error is caught in Prolog, since the versions of SWI-cpp2 differ in how they pass one on.
void call(const char* module, PlTerm goal) {
  const PlTerm_var error;
  if (!PlCall(module, "catch", PlTermv(goal, error, PlTerm_atom("true")))) {
    throw std::runtime_error("a goal failed");
  }
  if (!error.is_variable()) {
    PlCall("print_message", PlTermv(PlTerm_atom("error"), error));
    throw std::runtime_error("a goal raised an error");
  }
}

std::string tick(const char* tree) {
  const PlFrame frame;  // frees this tick's terms
  const PlTerm_var status;
  call("behavior_trees", PlCompound("tick", PlTermv(PlTerm_atom(tree), status)));
  return status.as_string();
}

void run(const char* file) {
  call("user", PlCompound("use_module", PlTermv(PlTerm_atom(file))));
  call("docking", PlCompound("assertz(crate_at(shelf))"));
  for (std::string status; status != "failure";) {
    status = tick("docking");
    std::cout << "-> " << status << "\n";
  }
  call("behavior_trees", PlCompound("halt_agent(docking)"));
}

}  // namespace

PREDICATE(battery, 1) { return A1.unify_integer(robot.battery()); }

// A leaf reports a fault by throwing a Prolog error. No other C++ exception may leave it.
PREDICATE(drive, 2) {
  const auto place = places.find(A1.as_string());
  if (place == places.end()) throw PlExistenceError("place", A1);
  return A2.unify_atom(robot.drive_towards(place->second) ? "success" : "running");
}

PREDICATE(brake, 0) {
  static_cast<void>(PL_av);
  Robot::brake();
  return true;
}

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: robot FILE.pl\n";
    return 2;
  }
  // Without --no-signals, Prolog would take Ctrl-C away from this program.
  std::array<std::string, 2> options{"--quiet", "--no-signals"};
  std::array<char*, 3> arguments{argv[0], options[0].data(), options[1].data()};
  const PlEngine prolog(arguments.size(), arguments.data());
  try {
    run(argv[1]);
    return 0;
  } catch (const std::runtime_error& error) {
    std::cerr << "robot: " << error.what() << "\n";
  }
  return 1;
}
