from lacis.readers.graphs import read_graph
from lacis.readers.layout import GraphLayout, SurveyLayout
from lacis.readers.surveys import read_survey


def graph_of(source, /, **layout):
    return read_graph(source, GraphLayout.checked(layout))


def survey_of(source, /, **layout):
    return read_survey(source, SurveyLayout.checked(layout))


def edges(graph):
    names = graph.nodes.names or range(graph.nodes.count)
    return {(names[i], names[j]) for i, j in zip(graph.sources, graph.targets, strict=True)}
