:- module(bt_draw_layout,
          [ tree_layout/5               % +Shape, +Sizes, +Direction, -Boxes, -Size
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/2, maplist/3]).
:- use_module(library(lists), [last/2]).
:- use_module('../trace/shape', [node_table/3, shape_children/3]).

/** <module> Where the nodes of a picture go

Graphviz's own layout may reorder children, leaves parents off centre and takes quadratic time. Here
each subtree gets a band of its own. _Along_ runs from the root to the leaves, and _across_ from the
first child to the last. Lengths are in points.
*/

gaps(down, 44, 16).
gaps(right, 56, 12).

%!  tree_layout(+Shape, +Sizes:list(pair), +Direction, -Boxes:list, -Size:pair) is det.
%
%   Sizes has Width-Height for each node, and Boxes box(X, Y, Width, Height, Curve). X-Y is the
%   centre, measured from the top left. Curve lists the control points of the edge from the parent.

tree_layout(Shape, SizeList, Direction, BoxList, Size) :-
    compound_name_arguments(Sizes, sizes, SizeList),
    node_table(Shape, 0, Depths),     % how far along each level reaches; never more than nodes
    node_table(Shape, _, Boxes),
    Tree = tree(Shape, Sizes, Direction, Depths),
    measure(Tree, 1, 1, Band),
    Band = band(_, Breadth, Middle, _),
    place(Tree, Boxes, 1, 0, none, Middle, Band),
    compound_name_arguments(Boxes, _, BoxList),
    gaps(Direction, LevelGap, _),
    compound_name_arguments(Depths, _, Levels),
    foldl(add_level(LevelGap), Levels, -LevelGap, Length),
    oriented(Direction, Length-Breadth, Size).

add_level(Gap, Depth, Length0, Length) :-
    (   Depth =:= 0
    ->  Length = Length0
    ;   Length is Length0 + Gap + Depth
    ).

oriented(down, Along-Across, Across-Along).
oriented(right, Along-Across, Along-Across).

% In band(Id, Breadth, Middle, Children) the node is Middle from the band's edge, and each child is
% Offset-Band, where Offset is how far across it is from the node.
measure(Tree, Level, Id, band(Id, Breadth, Middle, Children)) :-
    Tree = tree(Shape, Sizes, Direction, Depths),
    arg(Id, Sizes, Size),
    oriented(Direction, Along-Across, Size),
    arg(Level, Depths, Depth0),
    Depth is max(Depth0, Along),
    setarg(Level, Depths, Depth),
    shape_children(Shape, Id, Ids),
    Deeper is Level + 1,
    maplist(measure(Tree, Deeper), Ids, Bands),
    gaps(Direction, _, Gap),
    foldl(line_up(Gap), Bands, Placed, 0, End),
    (   Placed = [First-_|_]
    ->  last(Placed, Last-_),
        Centre is (First + Last) / 2
    ;   Centre = 0
    ),
    Middle is max(Centre, Across / 2),
    Breadth is Middle + max(End - Gap - Centre, Across / 2),
    maplist(relative_to(Centre), Placed, Children).

line_up(Gap, Band, Position-Band, Start, Next) :-
    Band = band(_, Breadth, Middle, _),
    Position is Start + Middle,
    Next is Start + Breadth + Gap.

relative_to(Centre, Position-Band, Offset-Band) :-
    Offset is Position - Centre.

place(Tree, Boxes, Level, Start, From, Across, band(Id, _, _, Children)) :-
    Tree = tree(_, Sizes, Direction, Depths),
    arg(Id, Sizes, Width-Height),
    oriented(Direction, Length-_, Width-Height),
    Along is Start + Length / 2,
    oriented(Direction, Along-Across, X-Y),
    curve(From, Start-Across, Points),
    maplist(oriented(Direction), Points, Curve),
    arg(Id, Boxes, box(X, Y, Width, Height, Curve)),
    arg(Level, Depths, Depth),
    gaps(Direction, Gap, _),
    End is Start + Length,
    LevelEnd is Start + Depth,
    Next is LevelEnd + Gap,
    Deeper is Level + 1,
    maplist(place_child(Tree, Boxes, Deeper, Next, from(End, LevelEnd, Across)), Children).

place_child(Tree, Boxes, Level, Start, From, Offset-Band) :-
    From = from(_, _, ParentAcross),
    Across is ParentAcross + Offset,
    place(Tree, Boxes, Level, Start, From, Across, Band).

% Straight to the end of the parent's level, so as to pass no other node, and then a bend.
curve(none, _, []).
curve(from(End, LevelEnd, From), Start-To,
      [End-From, End-From, LevelEnd-From, LevelEnd-From, Half-From, Half-To, Start-To]) :-
    Half is (LevelEnd + Start) / 2.
