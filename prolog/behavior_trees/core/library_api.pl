:- module(bt_core_library_api, []).
:- reexport(errors, [throw_at/2, is_urgent/1]).
:- reexport(expressions, [expression/3, expression_ir/4, term_expression/3, variable_value/2]).
:- reexport(files, [write_whole_file/4]).
:- reexport(foreign, [subject_program/3, term_fingerprint/2, use_foreign_part/1]).
:- reexport(groups, [chosen_seed/2, is_agent_handle/1, new_group/6]).
:- reexport(intervals, [interval_hull/2, operation_interval/3]).
:- reexport(library_path, [foreign_module/2]).
:- reexport(limits, [must_be_storable/1, within_limit/2]).
:- reexport(model, [tree_model/2, draft_model/4, model_children/2, node_place/3, node_statuses/3]).
:- reexport(model, [named_model/3]).
:- reexport(nodes, [node_look/4, scope_paths/2]).
:- reexport(options, [checked_options/4]).
:- reexport(problems, [tree_problems/2]).
:- reexport(scope, [declare/4, declare_symbol/3, extended/3, restricted/3, scope_entry/3]).
:- reexport(types, [element_count/2, element_type/2, type_symbols/2]).
:- reexport(values, [coerce/4]).

/** <module> What the optional libraries may use of the core

A library imports library(behavior_trees) and this module, and nothing else of `core/`. This module
is not for users: it changes whenever the libraries need it to.

  | To | Use |
  |---|---|
  | read a checked tree | tree_model/2 and the rest of model.pl, node_look/4, tree_problems/2 |
  | read a variable's type | element_count/2, element_type/2, type_symbols/2 |
  | type an expression of its own | expression/3 and its kin, coerce/4, and the scopes of scope.pl |
  | bound an integer expression | interval_hull/2, operation_interval/3 |
  | replace a file | write_whole_file/4 |
  | make an agent of a model's program | new_group/6, chosen_seed/2 |
  | check input, and raise errors | checked_options/4, must_be_storable/1, throw_at/2, is_urgent/1 |
  | load its part in C++ | use_foreign_part/1, foreign_module/2 |

A library extends the core through the hooks of module `bt_extension`:

  | abbreviation/2 | adds a leaf; see nodes.pl |
  | function/4 | adds a function; see expressions.pl |
  | declaration/6, statement/3 | add those; see declarations.pl and statements.pl |
  | completed_model/2 | adds to a typed tree; see compiler.pl |
  | agent_event/1 | follows agents as they are made, upgraded and stopped; see groups.pl |
  | check_open_hooks/2 | refuses a tree whose hooks cannot be left open; see verify/setup.pl |
  | former_definition/3 | lets a snapshot of an earlier release open; see snapshot.pl |
*/
