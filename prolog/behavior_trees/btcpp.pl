:- module(bt_btcpp,
          [ load_btcpp/2,               % +Source, -MainTree
            load_btcpp/3,               % +Source, -MainTree, +Options
            save_btcpp/2,               % +Tree, +File
            save_btcpp/3                % +Tree, +File, +Options
          ]).
:- reexport(btcpp/ports,
            [ port_get/3,               % +Ports, +Name, -Value
              port_get/4,               % +Ports, +Name, +Type, -Value
              port_set/3                % +Ports, +Name, +Value
            ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(error), [domain_error/2, must_be/2]).
:- use_module(library(lists), [append/3]).
:- use_module(library(option), [option/2, option/3]).
:- use_module('../behavior_trees', []).
:- use_module(core/library_api, [checked_options/4, write_whole_file/4]).
:- use_module(btcpp/definitions, [define_trees/5]).
:- use_module(btcpp/document, [read_document/4]).
:- use_module(btcpp/driver, []).
:- use_module(btcpp/export, [tree_document/4]).
:- use_module(btcpp/former, []).
:- use_module(btcpp/open_hooks, []).
:- use_module(btcpp/problems, [print_warnings/1]).
:- use_module(btcpp/sources, [source_document/3]).
:- use_module(btcpp/variants, [nav2_release/1]).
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
                     [ main(atom), model(any), ros_package(pair), nav2(atom),
                       unknown_decorators(atom), blackboard(list), environment(list),
                       environment_update(list), specifications(list)
                     ]).
:- predicate_options(save_btcpp/3, 3, [approximated(-list)]).

%!  load_btcpp(+Source:(text|list(text)), -MainTree:atom) is det.
%!  load_btcpp(+Source:(text|list(text)), -MainTree:atom, +Options:list) is det.
%
%   Defines each tree in Source and in the files that it includes, under its ID. Source is a file, a
%   folder, or a list of them. A sub-tree that it lacks may come from an earlier load. Options:
%
%     - main(+ID)
%       The main tree, in place of the file's `main_tree_to_execute`.
%     - model(+File)
%       Also read the `TreeNodesModel` of File. May repeat.
%     - ros_package(+Name-Directory)
%       Where `<include ros_pkg="Name" .../>` looks. May repeat.
%     - nav2(+Release)
%       Nav2's nodes are those of `humble`, `iron`, `jazzy`, `kilted`, `lyrical` or `rolling`. With
%       `none`, their names are the project's own.
%     - unknown_decorators(+How)
%       A decorator that has no user_node/5 clause gives its child's status if How is `pass`. If it
%       is `open` it may do anything, so that a proof holds whatever it really does.
%     - blackboard(+Declarations), environment(+Declarations)
%       As for define_tree/3, for the main tree. They take the place of inferred types.
%     - environment_update(+Statements), specifications(+List)
%       As for define_tree/3, for the main tree.
%
%   @error syntax_error(btcpp(Problem)), with the file and line, for what is malformed or not
%          supported. No tree is then defined. In a tree that MainTree does not use, it is only a
%          warning, and leaves that tree undefined.

load_btcpp(Source, MainTree) :-
    load_btcpp(Source, MainTree, []).

load_btcpp(Source, MainTree, Given) :-
    findall(Name, option_type(Name, _), Names),
    checked_options(load_btcpp_option, Names, Given, Options),
    maplist(check_option, Options),
    sources(Source, Sources),
    read_document(Sources, Options, Document, Early),
    define_trees(Document, Sources, Options, Main, Late),
    append(Early, Late, Warnings),
    print_warnings(Warnings),
    MainTree = Main.

check_option(Option) :-
    Option =.. [Name, Value],
    once(option_type(Name, Type)),
    must_be(Type, Value).

option_type(main, atom).
option_type(model, ground).
option_type(ros_package, pair).
option_type(nav2, oneof(Releases)) :-
    findall(Release, ( nav2_release(Release) ; Release = none ), Releases).
option_type(unknown_decorators, oneof([pass, open])).
option_type(blackboard, list(compound)).
option_type(environment, list(compound)).
option_type(environment_update, list).
option_type(specifications, list).

sources(Source, Sources) :-
    must_be(ground, Source),
    (   Source == []
    ->  domain_error(non_empty_list, Source)
    ;   is_list(Source)
    ->  maplist(source, Source, Sources)
    ;   maplist(source, [Source], Sources)
    ).

source(Spec, Source) :-
    (   absolute_file_name(Spec, Folder, [file_type(directory), access(read), file_errors(fail)])
    ->  Source = folder(Folder)
    ;   absolute_file_name(Spec, File, [access(read)]),
        Source = file(File)
    ).

%!  save_btcpp(+Tree:tree, +File:text) is det.
%!  save_btcpp(+Tree:tree, +File:text, +Options:list) is det.
%
%   Writes Tree to File in format 4, with its sub-trees and a node model. A tree from
%   load_btcpp/3 keeps the form that it had. Any other is written with the nodes that tick as
%   its own do. File is replaced only once the new one is whole. The one option is:
%
%     - approximated(-Parts)
%       Writes any tree, to be looked at in Groot. A part that has no equal there becomes a node
%       that shows its name and parameters, and is listed in Parts.
%
%   @error domain_error(btcpp_node, Part) if Part has no equal there. File is then left alone.

save_btcpp(Tree, File) :-
    save_btcpp(Tree, File, []).

save_btcpp(Tree, Spec, Given) :-
    checked_options(save_btcpp_option, [approximated], Given, Options),
    absolute_file_name(Spec, File, [access(write)]),
    (   source_document(Tree, document(_, Trees, Models, At), _)
    ->  Document = document([Tree], Trees, Models, At),
        Parts = []
    ;   option(approximated(_), Options)
    ->  tree_document(Tree, approximate, Document, Parts)
    ;   tree_document(Tree, exact, Document, Parts)
    ),
    document_text(Document, Text),
    write_whole_file(File, [encoding(utf8)], Out, write(Out, Text)),
    option(approximated(Parts), Options, _).
