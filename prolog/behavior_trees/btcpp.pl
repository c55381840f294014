:- module(bt_btcpp,
          [ load_btcpp/2,               % +File, -MainTree
            load_btcpp/3,               % +File, -MainTree, +Options
            save_btcpp/2                % +Tree, +File
          ]).
:- reexport(btcpp/ports,
            [ port_get/3,               % +Ports, +Name, -Value
              port_get/4,               % +Ports, +Name, +Type, -Value
              port_set/3                % +Ports, +Name, +Value
            ]).
:- use_module(library(apply), [include/3, maplist/2, maplist/3]).
:- use_module(library(error), [domain_error/2, must_be/2]).
:- use_module(library(lists), [member/2, selectchk/3]).
:- use_module(library(option), [option/2]).
:- use_module(library(ordsets), [ord_subtract/3]).
:- use_module('../behavior_trees', [current_tree/2, define_tree/3]).
:- use_module(btcpp/blackboard, [meet_needs/4]).
:- use_module(btcpp/document, [read_document/3]).
:- use_module(btcpp/driver, []).
:- use_module(btcpp/export, [tree_document/2]).
:- use_module(btcpp/lower, [lower/3]).
:- use_module(btcpp/parts, [document_parts/2, subtree_id/3]).
:- use_module(btcpp/problems, [refuse/2]).
:- use_module(btcpp/sources, [keep_sources/2, source_document/3]).
:- use_module(btcpp/write, [document_text/2]).

/** <module> Load and save the XML of BehaviorTree.CPP, Groot and Nav2

Given this file, `spin.xml`:

    <root BTCPP_format="4">
      <BehaviorTree ID="Turn">
        <Repeat num_cycles="2">
          <Spin spin_dist="1.57" result="{heading}"/>
        </Repeat>
      </BehaviorTree>
    </root>

the program

    :- use_module(library(behavior_trees)).
    :- use_module(library(behavior_trees/btcpp)).

    behavior_trees:user_action('Spin'(Ports), success) :-
        port_get(Ports, spin_dist, float, Angle),
        port_set(Ports, result, Angle).

runs it:

    ?- load_btcpp('spin.xml', Tree), run_agent(Tree, Status, []).
    Tree = 'Turn',
    Status = success.

One tick is one `tickExactlyOnce()` of BehaviorTree.CPP 4.10.
*/

:- predicate_options(load_btcpp/3, 3,
                     [ main(atom), model(any), ros_package(pair), blackboard(list),
                       environment(list), environment_update(list), specifications(list)
                     ]).

%!  load_btcpp(+File, -MainTree:atom) is det.
%!  load_btcpp(+File, -MainTree:atom, +Options:list) is det.
%
%   Defines each tree in File and in the files that it includes, under its ID. Options:
%
%     - main(+ID)
%       The main tree, in place of the file's `main_tree_to_execute`.
%     - model(+File)
%       Also read the `TreeNodesModel` of File. May repeat.
%     - ros_package(+Name-Directory)
%       Where `<include ros_pkg="Name" .../>` looks. May repeat.
%     - blackboard(+Declarations), environment(+Declarations)
%       As for define_tree/3, for the main tree. They take the place of inferred types.
%     - environment_update(+Statements), specifications(+List)
%       As for define_tree/3, for the main tree.
%
%   @error syntax_error(btcpp(Problem)), with the file and line, for what is malformed or not
%          supported. No tree is then defined.

load_btcpp(File, MainTree) :-
    load_btcpp(File, MainTree, []).

load_btcpp(Spec, MainTree, Options) :-
    must_be(list, Options),
    maplist(check_option, Options),
    absolute_file_name(Spec, File, [access(read)]),
    read_document(File, Options, Document),
    document_parts(Document, Parts),
    main_tree(Document, Options, Main),
    selectchk(Main-MainPart, Parts, Others),
    maplist(definition(Main, Options), [Main-MainPart|Others], Definitions),
    forall(member(tree(ID, Root, TreeOptions), Definitions), define_tree(ID, Root, TreeOptions)),
    keep_sources(Document, Definitions),
    MainTree = Main.

check_option(Option) :-
    must_be(compound, Option),
    (   Option =.. [Name, Value],
        option_type(Name, Type)
    ->  must_be(Type, Value)
    ;   domain_error(load_btcpp_option, Option)
    ).

option_type(main, atom).
option_type(model, ground).
option_type(ros_package, pair).
option_type(blackboard, list(compound)).
option_type(environment, list(compound)).
option_type(environment_update, list).
option_type(specifications, list).

main_tree(document(Named, Trees, Models, At), Options, Main) :-
    findall(ID, member(tree(ID, _, _), Trees), IDs),
    (   ( option(main(Main), Options) ; Named = [Main] )
    ->  (   memberchk(Main, IDs)
        ->  true
        ;   refuse(missing(behavior_tree, Main), At)
        )
    ;   findall(Used, (member(tree(_, Node, _), Trees), subtree_id(Node, Models, Used)), Uses),
        maplist(sort, [IDs, Uses], [All, Inner]),
        ord_subtract(All, Inner, Outer),
        (   Outer = [Main]
        ->  true
        ;   refuse(main_tree(Outer), At)
        )
    ).

definition(Main, Options, ID-Part, tree(ID, Root, TreeOptions)) :-
    (   ID == Main
    ->  Role = main,
        include(tree_option, Options, Given)
    ;   Role = other,
        Given = []
    ),
    findall(Declaration,
            ( member(Option, Given),
              memberchk(Option, [blackboard(Declarations), environment(Declarations)]),
              member(Declaration, Declarations)
            ),
            Declared),
    lower(Part, Root, Needs),
    meet_needs(Needs, Declared, Role, Inferred),
    (   Inferred == []
    ->  TreeOptions = Given
    ;   TreeOptions = [blackboard(Inferred)|Given]
    ).

tree_option(blackboard(_)).
tree_option(environment(_)).
tree_option(environment_update(_)).
tree_option(specifications(_)).

%!  save_btcpp(+Tree, +File) is det.
%
%   Writes Tree to File in format 4, with its sub-trees and a node model. A tree from
%   load_btcpp/3 keeps the form that it had. Any other is written with the nodes that tick as
%   its own do.
%
%   @error domain_error(btcpp_node, Part) if Part has no equal there. File is then left alone.

save_btcpp(Tree, Spec) :-
    absolute_file_name(Spec, File, [access(write)]),
    (   atom(Tree),
        current_tree(Tree, Root),
        source_document(Tree, Root, Source)
    ->  Document = Source
    ;   tree_document(Tree, Document)
    ),
    document_text(Document, Text),
    setup_call_cleanup(open(File, write, Out, [encoding(utf8)]), write(Out, Text), close(Out)).
