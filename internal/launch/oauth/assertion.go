package oauth

import (
	"crypto"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// assertion signs the JWT of RFC 7523 that stands in for a client secret.
func (c *Config) assertion(audience string) (string, error) {
	key, method := findKey(c.Key)
	if method == nil {
		return "", lasting("private_key must be an unencrypted RSA, ECDSA or Ed25519 key in PEM form")
	}
	now := time.Now()
	token := jwt.NewWithClaims(method, jwt.MapClaims{
		"iss": c.ClientID,
		"sub": c.ClientID,
		"aud": audience, // not an array, which Entra ID refuses
		"jti": rand.Text(),
		"iat": now.Unix(),
		"nbf": now.Add(-time.Minute).Unix(), // our clock may be ahead of the issuer's
		"exp": now.Add(5 * time.Minute).Unix(),
	})
	if c.KeyID != "" {
		token.Header["kid"] = c.KeyID
	}
	// Entra ID knows a key by the thumbprint of its certificate.
	if certificate := findCertificate(c.Key, key); certificate != nil {
		older, newer := sha1.Sum(certificate), sha256.Sum256(certificate)
		token.Header["x5t"] = base64.RawURLEncoding.EncodeToString(older[:])
		token.Header["x5t#S256"] = base64.RawURLEncoding.EncodeToString(newer[:])
	}
	signed, err := token.SignedString(key)
	c.Secrets.Add(signed, "${oauth:assertion}")
	return signed, err
}

// pemBlocks yields the blocks of a file, also one that was put in a variable with \n for its line breaks.
func pemBlocks(text string) iter.Seq[*pem.Block] {
	text = strings.NewReplacer(`\r`, "", `\n`, "\n", "\ufeff", "").Replace(text)
	return func(yield func(*pem.Block) bool) {
		block, rest := pem.Decode([]byte(text))
		for block != nil && yield(block) {
			block, rest = pem.Decode(rest)
		}
	}
}

// findKey returns the first key in text and its algorithm, which is nil if none can be used.
// OpenSSL puts parameters or certificates before a key.
func findKey(text string) (crypto.Signer, jwt.SigningMethod) {
	for block := range pemBlocks(text) {
		alone := pem.EncodeToMemory(block)
		if key, err := jwt.ParseECPrivateKeyFromPEM(alone); err == nil {
			bits := min(key.Params().BitSize, 512) // P-521 signs as ES512
			return key, jwt.GetSigningMethod("ES" + strconv.Itoa(bits))
		}
		if key, err := jwt.ParseRSAPrivateKeyFromPEM(alone); err == nil {
			return key, jwt.SigningMethodRS256
		}
		if key, err := jwt.ParseEdPrivateKeyFromPEM(alone); err == nil {
			return key.(crypto.Signer), jwt.SigningMethodEdDSA
		}
	}
	return nil, nil
}

// findCertificate returns the certificate in text that is for key, or nil.
func findCertificate(text string, key crypto.Signer) []byte {
	public := key.Public().(interface{ Equal(crypto.PublicKey) bool }) // as all in the standard library are
	for block := range pemBlocks(text) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil && public.Equal(certificate.PublicKey) {
			return certificate.Raw
		}
	}
	return nil
}
