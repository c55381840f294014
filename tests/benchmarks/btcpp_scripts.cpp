// Prints the nanoseconds that BehaviorTree.CPP takes to tick the native benchmark's tree, written
// with its script nodes. The argument is the number of branches; the last one is taken.

#include <behaviortree_cpp/bt_factory.h>

#include <algorithm>
#include <ctime>
#include <iostream>
#include <limits>
#include <sstream>
#include <string>

namespace {

constexpr int laps = 7;
constexpr int branches_in_a_lap = 300'000;

// The plain Fallback and Sequence: with no running leaf they do as the reactive ones, and sooner.
std::string tree_xml(int branches) {
  std::ostringstream xml;
  xml << R"(<root BTCPP_format="4"><BehaviorTree ID="Main"><Fallback>)";
  for (int i = 1; i <= branches; ++i) {
    xml << R"(<Sequence><ScriptCondition code="x == )" << i << R"("/>)"
        << R"(<Script code="y = )" << i << R"("/></Sequence>)";
  }
  xml << "</Fallback></BehaviorTree></root>";
  return xml.str();
}

double nanoseconds_a_tick(BT::Tree& tree, int ticks) {
  const std::clock_t start = std::clock();
  for (int tick = 0; tick < ticks; ++tick) tree.tickExactlyOnce();
  return static_cast<double>(std::clock() - start) * 1e9 / CLOCKS_PER_SEC / ticks;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const int branches = std::stoi(argv[1]);
  const auto blackboard = BT::Blackboard::create();
  blackboard->set("x", branches);
  blackboard->set("y", 0);
  BT::BehaviorTreeFactory factory;
  BT::Tree tree = factory.createTreeFromText(tree_xml(branches), blackboard);

  double best = std::numeric_limits<double>::infinity();
  for (int lap = 0; lap < laps; ++lap) {
    best = std::min(best, nanoseconds_a_tick(tree, branches_in_a_lap / branches));
  }
  if (blackboard->get<int>("y") != branches) return 1;
  std::cout << std::fixed << best << '\n';
}
