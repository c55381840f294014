:- module(bt_core_model,
          [ tree_model/2,               % +TreeOrAgent, -Model
            named_model/3,              % +Program, +Name, -Model
            draft_model/4,              % +Name, +Root, +Options, -Model
            node_statuses/3,            % +Model, +Id, -Statuses
            is_reachable/2,             % +Model, +Id
            model_children/2,           % +Model, -Children
            model_definition/2,         % +Model, -Definition
            model_fingerprint/2         % +Model, -Fingerprint
          ]).
:- reexport(errors, [node_place/3]).
:- use_module(compiler, [compile_definition/6]).
:- use_module(foreign, [subject_program/3, program_model/2, program_statuses/4]).
:- use_module(groups, [is_agent_handle/1]).
:- use_module(nodes, [source_node/3]).
:- use_module(trees, [tree_program/2]).
:- use_module(library(apply), [convlist/3, exclude/3, foldl/4, maplist/2, maplist/3]).
:- use_module(library(pairs), [group_pairs_by_key/2]).

/** <module> A tree as the libraries see it

A model is a dict that describes a tree with its inserts expanded:

  - name
  - nodes
    A list in pre-order of `node(Id, Parent, Kind, Labels, Source)`. Ids start at 1, and the root's
    Parent is 0. For Kind and Source see nodes.pl; native leaves are `check(IR)` and
    `update(Statements, IR)`. Labels holds `named(Name)` and `insert(Name)`, outermost first.
  - variables
    A list of `variable(Id, Key, Side, Storage, Type, Definition)`. Key is a name,
    `Scope:Key` or `local(NodeId, Name)`. Side is `blackboard`, `environment`, `shared`, `local` or
    `constant`. If Storage is `derived`, Definition has the IR of each element. If it is
    `persistent` or `transient`, Definition has the one statement that initialises it.
  - environment_update
    Statements, as statements.pl describes them.
  - specifications
    As written.
  - scope
    For checking further expressions with expressions.pl.
  - options
    The option lists of the tree and of the trees that it inserts.
  - program
    The handle of the compiled tree.
*/

%!  tree_model(+TreeOrAgent, -Model:dict) is det.

tree_model(Subject, Model) :-
    (   is_agent_handle(Subject)
    ->  subject_program(Subject, Program, Name)
    ;   tree_program(Subject, Program),
        Name = Subject
    ),
    named_model(Program, Name, Model).

%!  named_model(+Program, +Name, -Model:dict) is det.
%
%   Model is that of a compiled tree, with the parameters that Name gives it.

named_model(Program, Name, Model) :-
    program_model(Program, Stored),
    copy_term_nat(Name, Copy),
    get_dict(name, Stored, Copy),
    put_dict(program, Stored, Program, Model).

%!  draft_model(+Name, +Root, +Options:list, -Model:dict) is det.
%
%   The model that the tree would have if it were defined so. An insert of an undefined tree is a
%   leaf whose Source is that insert, and that may give any status.
%
%   @throws needs_parameters if a variable of Name stands for a part of the tree.

draft_model(Name, Root, Options, Model) :-
    term_variables(Name, Parameters),
    compile_definition(available, subject(Name, Parameters), Root, Options, Program, _),
    named_model(Program, Name, Model).

%!  node_statuses(+Model, +Id:integer, -Statuses:ordset) is det.
%!  is_reachable(+Model, +Id:integer) is semidet.
%
%   Statuses holds at least every status that the node can give. It is reachable unless its parent
%   can never get as far as this child. The rules are in `cpp/engine/node_kinds.cpp`.

node_statuses(Model, Id, Statuses) :-
    get_dict(program, Model, Program),
    program_statuses(Program, Id, Statuses, _).

is_reachable(Model, Id) :-
    get_dict(program, Model, Program),
    program_statuses(Program, Id, _, true).

%!  model_children(+Model, -Children:compound) is det.
%
%   Argument Id of Children is the list of that node's children.

model_children(Model, Children) :-
    get_dict(nodes, Model, Nodes),
    length(Nodes, Count),
    compound_name_arity(Children, children, Count),
    convlist(parent_child, Nodes, Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Families),
    maplist(set_children(Children), Families),
    term_variables(Children, Leaves),
    maplist(=([]), Leaves).

parent_child(node(Id, Parent, _, _, _), Parent-Id) :-
    Parent > 0.

set_children(Children, Parent-Ids) :-
    arg(Parent, Children, Ids).

%!  model_definition(+Model, -Definition) is det.
%
%   Definition is `definition(Name, Root, OptionLists)`: the tree without its specifications, and
%   with its inserts written out.

model_definition(Model, definition(Name, Root, OptionLists)) :-
    model{name:Name, nodes:List, options:Given} :< Model,
    maplist(exclude(subsumes_term(specifications(_))), Given, OptionLists),
    compound_name_arguments(Nodes, nodes, List),
    model_children(Model, Children),
    written_subtree(Nodes, Children, 1, Root).

written_subtree(Nodes, Children, Id, Term) :-
    arg(Id, Nodes, node(_, _, _, Labels, Source)),
    arg(Id, Children, Ids),
    maplist(written_subtree(Nodes, Children), Ids, Terms),
    source_node(Source, Terms, Node),
    foldl(written_label, Labels, Term, Node).

written_label(named(Name), named(Name, Inner), Inner).
written_label(insert(_), Inner, Inner).

%!  model_fingerprint(+Model, -Fingerprint:atom) is det.
%
%   A hash of the tree as written, without its name, labels and specifications. Stored files hold
%   it, so it must stay the same in every release.

model_fingerprint(Model, Fingerprint) :-
    get_dict(fingerprint, Model, Fingerprint).
