#include "engine/fusion.hpp"

namespace bt {
namespace {

/// Where to go when a node succeeds, and where when it fails.
struct Exits {
  Label success;
  Label failure;

  [[nodiscard]] Label on(Status status) const {
    return status == Status::Success ? success : failure;
  }
};

bool is_plain_check(const Node& node) {
  return node.kind == NodeKind::Check && node.outcomes == none;
}

class Fuser {
 public:
  Fuser(const Program& program, const Blueprint& blueprint, Assembler& assembler)
      : program_(program), blueprint_(blueprint), assembler_(assembler), out_(assembler.out()) {}

  Address routine(const Node& root) {
    return assembler_.routine_of([&] {
      const Exits exits{out_.new_label(), out_.new_label()};
      write(root, exits);
      for (const Status status : {Status::Success, Status::Failure}) {
        out_.place(exits.on(status));
        out_.emit(Opcode::Return, out_.constant(static_cast<Cell>(status)));
      }
    });
  }

 private:
  /// A node that a monitor follows also notes its status.
  void write(const Node& node, Exits exits) {
    if (node.outcomes == none) {
      return write_step(node, exits);
    }
    const Exits noted{out_.new_label(), out_.new_label()};
    write_step(node, noted);
    const Operand cell(Bank::State, node.outcomes);
    for (const Status status : {Status::Success, Status::Failure}) {
      out_.place(noted.on(status));
      out_.emit_apply(find_operation("\\/").value(), cell, out_.constant(Node::bit_of(status)),
                      cell);
      out_.jump(exits.on(status));
    }
  }

  void write_step(const Node& node, Exits exits) {
    switch (node.kind) {
      case NodeKind::Check:
      case NodeKind::Update:
        // As a truth value, the status of an update that cannot run says whether it failed.
        write_test(node, node.kind == NodeKind::Update, exits.failure);
        return out_.jump(exits.success);
      case NodeKind::Sequence: return write_sequence(node, 0, exits);
      case NodeKind::Remap:
        return write(program_.child(node, 0), {exits.on(node.remap[0]), exits.on(node.remap[1])});
      case NodeKind::IfThenElse: {
        const Exits branches{out_.new_label(), out_.new_label()};
        write(program_.child(node, 0), branches);
        out_.place(branches.success);
        write(program_.child(node, 1), exits);
        out_.place(branches.failure);
        return write(program_.child(node, 2), exits);
      }
      default: return write_selector(node, exits);
    }
  }

  /// Writes the children from position `first` on.
  void write_sequence(const Node& node, std::uint32_t first, Exits exits) {
    for (std::uint32_t i = first; i < node.child_count; ++i) {
      const Label next = out_.new_label();
      write(program_.child(node, i), {next, exits.failure});
      out_.place(next);
    }
    out_.jump(exits.success);
  }

  /// Most guards fail, and falling through is cheaper than jumping. So the guards follow each
  /// other, and what they guard comes after them all.
  void write_selector(const Node& node, Exits exits) {
    struct Guarded {
      const Node& sequence;
      Label start;
      Label next_branch;
    };
    std::vector<Guarded> guarded;
    for (std::uint32_t i = 0; i < node.child_count; ++i) {
      const Node& branch = program_.child(node, i);
      const Label next = out_.new_label();
      if (branch.kind == NodeKind::Sequence && branch.outcomes == none && branch.child_count > 0 &&
          is_plain_check(program_.child(branch, 0))) {
        guarded.push_back({branch, out_.new_label(), next});
        write_test(program_.child(branch, 0), true, guarded.back().start);
      } else if (is_plain_check(branch)) {
        write_test(branch, true, exits.success);
      } else {
        write(branch, {exits.success, next});
      }
      out_.place(next);
    }
    out_.jump(exits.failure);
    for (const Guarded& each : guarded) {
      out_.place(each.start);
      write_sequence(each.sequence, 1, {exits.success, each.next_branch});
    }
  }

  /// Runs a leaf, and jumps if its result as a truth value is `outcome`.
  void write_test(const Node& node, bool outcome, Label label) {
    const Blueprint::NativeLeaf& leaf = blueprint_.native_leaves.at(node.id);
    const std::uint32_t in_use = out_.registers_in_use();
    out_.site = {node.id, none};
    assembler_.execute(leaf.statements);
    assembler_.branch(leaf.result, outcome, label);
    out_.release_registers(in_use);
  }

  const Program& program_;
  const Blueprint& blueprint_;
  Assembler& assembler_;
  CodeWriter& out_;
};

}  // namespace

std::vector<std::pair<NodeId, Address>> fuse(const Program& program, const Blueprint& blueprint,
                                             Assembler& assembler) {
  const std::vector<Node>& nodes = program.nodes();
  std::vector<bool> fusible(nodes.size(), true);
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    fusible[node->id] = fusible[node->id] && node->has(NodeTraits::Fusible) && !node->may_run;
    if (!fusible[node->id] && node->parent != none) {
      fusible[node->parent] = false;
    }
  }
  Fuser fuser(program, blueprint, assembler);
  std::vector<std::pair<NodeId, Address>> routines;
  for (const Node& node : nodes) {
    if (fusible[node.id] && (node.parent == none || !fusible[node.parent])) {
      routines.emplace_back(node.id, fuser.routine(node));
    }
  }
  return routines;
}

}  // namespace bt
