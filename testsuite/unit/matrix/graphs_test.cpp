// Edge lists, METIS and DIMACS.
#include "testsuite/unit/matrix/support.h"

namespace quartet::test {
namespace {

using Graphs = FileTest;

const std::string kArcs = "3x3 (1,2)=0.5 (3,1)=-2";
const std::string kPath = "3x3 (1,2)=1 (2,1)=1 (2,3)=1 (3,2)=1";
const std::string kWeightedPath = "3x3 (1,2)=7 (2,1)=7 (2,3)=8 (3,2)=8";

TEST_F(Graphs, AnEdgeListIsReadHoweverItIsSaved) {
  for (const char* text : {
           "0 1 0.5\n2 0 -2\n",
           "1\t2\t.5\r\n\r\n3\t1\t-2  # counted from 1",
           "\xEF\xBB\xBF# title\n0, 1, 0.5\n2, 0, -2\n",
           "0;1;0.5;\n;;;\n2;0;-2;\n",
           "0.0e+00 1.0e+00 5e-01\n2.0e+00 0.0e+00 -2\n",
           "\"From node\",\"To node\",\"km\"\n\"0\",\"1\",\"0.5\"\n\"2\",\"0\",\"-2\"\n",
           ",source,target,weight\n0,0,1,0.5\n1,2,0,-2\n",
           "Weight\tType\tTarget\tSource\n0.5\troad\t1\t0\n-2\trail\t0\t2\n",
           "to,from,cost\n1,0,0.5\n0,2,-2\n",
       })
    expect_cases({{text, kArcs}});
  expect_cases({{"node_1,node_2\n0,1\n0,1\n", "2x2 (1,2)=1 (1,2)=1"}});
}

TEST_F(Graphs, SnapAndKonectDeclareTheGraph) {
  expect_cases({
      {"# Directed graph\n# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\n0\t1\n2\t1\n", "3x3 (1,2)=1 (3,2)=1"},
      {"# Undirected graph: a.txt\n0 1\n2 1\n", kPath},
      {"Source,Target,Type,Weight\n0,1,Undirected,1\n2,1,Undirected,1\n", kPath},
      {"Source,Target,Type,Weight\n0,1,Undirected,1\n2,1,Directed,1\n", ":3: some edges are directed"},
      {"# Undirected graph: a.txt\n0 1\n1 0\n2 1\n1 2\n", kPath},
      {"% sym unweighted\n% 2 3 3\n1 2\n2 3\n", kPath},
      {"% sym positive\n1 2 7\n2 1 7\n", "2x2 (1,2)=7 (1,2)=7 (2,1)=7 (2,1)=7"},
      {"% bip weighted\n% 2 2 5\n1 4 2.5 1262304000\n2 1\n", "2x5 (1,4)=2.5 (2,1)=1"},
  });
}

TEST_F(Graphs, AnEdgeListIsRefusedWithLineAndCause) {
  expect_cases({
      {"0 1\n1 2 3\n", ":2: expected 2 fields, but found 3 (read as an edge list)"},
      {"0 1 0,5\n", ":1: the weight '0,5' is not a number: write a decimal point"},
      {"0,1,0,5\n", ":1: an edge is a source, a target and maybe a weight, but the line has 4 fields"},
      {"0,1,2\n0,,2\n", ":2: the vertex is missing"},
      {"0 1\n1 bob\n", ":2: the vertex 'bob' is not a number"},
      {"0 1\n-1 2\n", ":2: vertex '-1' is out of range"},
      {"0 1\n1 2147483647\n", ":2: vertex '2147483647' is out of range"},
      {"0 2000000000\n", ":1: 2000000001 x 2000000001 is too large for 1 entries"},
      {"0 1 {'weight': 2}\n", ":1: the edge has NetworkX attributes"},
      {"source,target,rating,time\n0,1,2,3\n", ":1: the columns 'source,target,rating,time' are ambiguous"},
      {"# Nodes: 3 Edges: 2\n0 1\n", ":2: the file ends early: 2 edges declared, 1 found"},
      {"# Undirected graph\n0 1\n1 2\n1 0\n", ":4: a symmetric form lists one triangle"},
      {"3 2\n0 1\n1 2\n", ":1: this line may be an edge or the size"},
      {"3 3\n2 3\n1 3\n1 2\n", ":1: this line may be an edge or the size"},
  });
  expect_outcome(write("2 2 2\n1 1 1\n", "cut.mtx"), ":1: expected a banner");
}

TEST_F(Graphs, MetisIsKnownByItsLinesOrItsName) {
  expect_cases({{"% a path\n3 2\n2\n% its middle\n1 3\n2\n", kPath}});
  for (const auto& [text, outcome] : std::initializer_list<Case>{
           {"3 2 1\n2 7\n1 7 3 8\n2 8\n", kWeightedPath},
           {"3 2 111 2\n9 5 5 2 7\n9 5 5 1 7 3 8\n9 5 5 2 8\n", kWeightedPath},
           {"4 1\n\n3\n2\n\n\n", "4x4 (2,3)=1 (3,2)=1"},
           {"3 2 2\n", ":1: expected 'VERTICES EDGES [FORMAT [WEIGHTS]]'"},
           {"3 2000000000\n", ":1: too many entries"},
           {"3 2\n2\n1 3\n", ":3: the file ends early: 3 vertices declared, 2 found"},
           {"2 1\n2\n1\n1\n", ":4: more vertices than the 2 declared"},
           {"2 1\n2\n0\n", ":3: vertex '0' is out of range"},
           {"2 1 1\n2 5\n1\n", ":3: an edge's weight is missing"},
           {"3 2\n2\n1 3\n1\n", ":3: an edge of this vertex is not listed alike at its other end"},
           {"2 2\n2\n1\n", ":1: 2 edges are declared, so 4 neighbours must be listed, not 2"},
       })
    expect_outcome(write(text, "a.graph"), outcome);
}

TEST_F(Graphs, Dimacs) {
  expect_cases({
      {"c roads\np sp 3 2\nc\na 1 2 0.5\na 3 1 -2\n", kArcs},
      {"p max 3 2\nn 1 s\nn 3 t\na 1 2 0.5\na 3 1 -2\n", kArcs},
      {"p edge 3 2\ne 1 2\ne 3 2\n", kPath},
      {"p col 3 4\ne 1 2\ne 2 1\ne 3 2\ne 2 3\n", kPath},
      {"p edge 3 2\ne 1 2 7\ne 3 2 8\n", kWeightedPath},
      {"c\np cnf 3 2\n", ":2: the DIMACS problem 'cnf' is not read"},
      {"p sp 3 1\na 1 2\n", ":2: expected 'a FROM TO WEIGHT'"},
      {"p sp 3 1\na 1 4 1\n", ":2: vertex '4' is out of range"},
      {"p sp 3 2\na 1 2 1\n", ":2: the file ends early: 2 edges declared, 1 found"},
      {"p edge 3 1\ne 1 2\ne 2 3\n", ":3: more edges than the 1 declared"},
  });
}

TEST_F(Graphs, SurviveDamage) {
  expect_survives_damage("% sym positive\n% 3 4 4\n1 2 0.5\n2 3 1.5\n4 4 2\n");
  expect_survives_damage("5 4 11\n1 2 7 3 7 4 7\n1 1 7\n1 1 7\n1 1 7 5 2\n1 4 2\n");
  expect_survives_damage("c roads\np edge 3 2\ne 1 2 7\ne 3 2 8\n");
}

}  // namespace
}  // namespace quartet::test
