:- module(bt_btcpp_former, []).
:- use_module(library(apply), [exclude/3, maplist/3]).
:- use_module(library(assoc), [map_assoc/3]).
:- use_module(definitions, [tree_definition/6]).
:- use_module(sources, [source_document/3]).

/** <module> The terms that version 0.1 made of a document, so that its snapshots restore

That version gave leaves no defaults, knew one release of Nav2 and one version of BehaviorTree.CPP,
and ran every script in the engine. So some of its trees have other fingerprints than they have
now, though their nodes have the same numbers and states.
*/

:- multifile bt_extension:former_definition/3.

bt_extension:former_definition(Tree, Root, TreeOptions) :-
    source_document(Tree, document(Main, Trees0, Models0, At), Options),
    maplist(former_tree, Trees0, Trees),
    map_assoc(former_model, Models0, Models),
    catch(tree_definition(document(Main, Trees, Models, At), Tree, Options, static, Root,
                          TreeOptions),
          error(_, file(_, _, _, _)),   % that version refused the file
          fail).

former_tree(tree(ID, Node0, At), tree(ID, Node, At)) :-
    former_node(Node0, Node).

former_node(node(Kind, Type, Attributes0, Children0, At),
            node(Kind, Type, Attributes, Children, At)) :-
    exclude(has_name(['_format', '_nav2']), Attributes0, Attributes),
    maplist(former_node, Children0, Children).

former_model(model(Kind, Ports0), model(Kind, Ports)) :-
    (   Kind == 'SubTree'
    ->  Ports = Ports0
    ;   Ports = []
    ).

has_name(Names, Name=_) :-
    memberchk(Name, Names).
