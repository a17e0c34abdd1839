import pytest

from hamkeep.trainer.batch.files import digesting
from hamkeep.trainer.scoring.model import Model
from hamkeep.trainer.training.dataset import join_batches
from hamkeep.trainer.training.examples import Example
from tests.trainer import servers
from tests.trainer.made_up import trained
from tests.trainer.small_mail import mail, raw_mail


def fields(number, results):
    domain = f"firm{number}.example"
    origin = servers.Origin(f"out.{domain}", f"192.0.2.{number}")
    return servers.own_relay(origin, results(domain), [])


def letter(number, results, make=mail):
    """Good mail and spam differ only in what the relay found."""
    relay_only = fields(number, results)[1:]
    return make("Hello", *relay_only, sender=f"office@firm{number}.example")


@pytest.mark.parametrize("kind", [list, iter])
def test_a_model_file_reads_authentication_as_its_training_did(kind, tmp_path):
    examples = [
        Example(letter(n, servers.passes if n % 2 else servers.fails), is_spam=not n % 2)
        for n in range(120)
    ]
    trained(kind(examples)).model.save(tmp_path / "model")
    model = Model.load(tmp_path / "model")
    assert model.boundary.relays == {servers.RELAY.host}
    assert model.score(letter(200, servers.passes)) < 0 <= model.score(letter(200, servers.fails))


def test_the_boundary_is_learned_from_files(tmp_path):
    mbox = b"".join(
        b"From a@a.example Mon Jan  1 10:00:00 2024\n%s\n\n" % letter(n, servers.passes, raw_mail)
        for n in range(8)
    )
    (tmp_path / "ham").write_bytes(mbox)
    with digesting([(False, str(tmp_path / "ham")), (True, str(tmp_path / "gone"))]) as result:
        assert join_batches(result().batches).boundary.relays == {servers.RELAY.host}
