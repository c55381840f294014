#include "engine/fusion.hpp"

namespace bt {
namespace {

bool is_control_flow(const Node& node) {
  switch (node.kind) {
    case NodeKind::Check:
    case NodeKind::Update:
    case NodeKind::Sequence:
    case NodeKind::Selector:
    case NodeKind::PreemptiveSelector:
    case NodeKind::IfThenElse:
    case NodeKind::Remap: return !node.may_run;
    default: return false;
  }
}

/// Where to go when a node succeeds, and where when it fails.
struct Exits {
  Label success;
  Label failure;

  [[nodiscard]] Label on(Status status) const {
    return status == Status::Success ? success : failure;
  }
};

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
  void write(const Node& node, Exits exits) {
    switch (node.kind) {
      case NodeKind::Check:
      case NodeKind::Update: return write_leaf(node, exits);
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
      default: return write_chain(node, exits);
    }
  }

  void write_chain(const Node& node, Exits exits) {
    const bool sequence = node.kind == NodeKind::Sequence;
    if (node.child_count == 0) {
      return out_.jump(exits.on(succeed_if(sequence)));
    }
    for (std::uint32_t i = 0; i + 1 < node.child_count; ++i) {
      const Label next = out_.new_label();
      write(program_.child(node, i),
            sequence ? Exits{next, exits.failure} : Exits{exits.success, next});
      out_.place(next);
    }
    write(program_.child(node, node.child_count - 1), exits);
  }

  void write_leaf(const Node& node, Exits exits) {
    const Blueprint::NativeLeaf& leaf = blueprint_.native_leaves.at(node.id);
    const std::uint32_t in_use = out_.registers_in_use();
    out_.site = {node.id, none};
    assembler_.execute(leaf.statements);
    // As a truth value, the status of an update that cannot run says whether it failed.
    assembler_.branch(leaf.result, node.kind == NodeKind::Update, exits.failure);
    out_.jump(exits.success);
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
    fusible[node->id] = fusible[node->id] && is_control_flow(*node);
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
